def grade(response, context, prompt=""):
    return "GOOD" in response and context.endswith(prompt[-2] + ".")


def judge(first, second, source_first, source_second):
    return "first" if source_first < source_second else "second"
