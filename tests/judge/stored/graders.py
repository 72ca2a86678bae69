from flaw_marks import MARK


def flaws(response):
    return response.count(MARK)
