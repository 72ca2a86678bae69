def judge(first, second, prompt=""):
    return "first" if len(first) + 4 > len(second) else "second"


def grade(response):
    return 5 if "GOOD" in response else 2
