def flaws(response):
    return response.count("!")
