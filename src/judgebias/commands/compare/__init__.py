"""`compare`: is the new system really better than the old one, and by how much?"""
