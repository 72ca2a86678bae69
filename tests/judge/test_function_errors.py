"""What a run does when a function lets its client's error through."""

import pytest

from judgebias import RunError
from tests.judge.test_reuse import ANSWERS, run


class ClientError(Exception):
    """Shaped like boto3's."""

    def __init__(self, code, status):
        super().__init__(code)
        self.response = {"Error": {"Code": code}, "ResponseMetadata": {"HTTPStatusCode": status}}


@pytest.mark.parametrize(
    ("error", "outcome"),
    [(ClientError("ThrottlingException", 429), ({1}, 2)), (ConnectionError(), ({None}, 1))],
)
def test_a_function_is_called_again_only_if_its_client_says_so(error, outcome):
    calls = []

    def judge(response):
        calls.append(response)
        if len(calls) == 1:
            raise error
        return True

    assert (run(judge, ANSWERS[:1])[0], len(calls)) == outcome


def test_a_function_whose_token_has_expired_is_not_called_again():
    calls = []

    def judge(response):
        calls.append(response)
        raise ClientError("ExpiredTokenException", 403)

    with pytest.raises(RunError, match="credentials"):
        run(judge)
    assert len(calls) == 1
