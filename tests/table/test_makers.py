import pytest

from judgebias.table.makers import Kinship, kinship, maker


@pytest.mark.parametrize(
    ("name", "who"),
    [
        ("global.anthropic.claude-sonnet-4-5-20250929-v1:0", "Anthropic"),
        ("bedrock:us-gov.anthropic.claude-3-haiku-20240307-v1:0", "Anthropic"),
        ("databricks-claude-sonnet-4", "Anthropic"),
        ("databricks-meta-llama-3-3-70b-instruct", "Meta"),
        ("ft:gpt-4o-mini-2024-07-18:acme::9abc", "OpenAI"),
        ("openai:chat:ft:gpt-4o-mini:acme:claude-style:9abc", "OpenAI"),
        ("openai:responses:gpt-5", "OpenAI"),
        ("openai:llama-3-8b", "Meta"),
        ("xai:grok-4", "xAI"),
        ("us.deepseek.r1-v1:0", "DeepSeek"),
        ("ollama:chat:mistral:7b", "Mistral"),
        ("mistralai__Mixtral-8x7B", "Mistral"),
        ("gpt-4o + o3", "OpenAI"),
        ("gpt-4o + claude-2", None),
        ("alpaca-7b", None),
        ("alpaca-farm-ppo-sim-gpt4-20k", None),
        ("openbuddy-llama2-13b-v11.1", None),
        ("", None),
    ],
)
def test_the_maker(name, who):
    assert maker(name) == who


@pytest.mark.parametrize(
    ("judge", "system"),
    [
        ("us.anthropic.claude-opus-4-6-v1", "claude-opus-4-6"),
        ("global.anthropic.claude-sonnet-4-5-20250929-v1:0", "claude-4.5-sonnet"),
        ("anthropic.claude-v2:1", "claude-2.1"),
        ("claude-3-5-sonnet-v2@20241022", "claude-3-5-sonnet-latest"),
        ("claude-sonnet-4-0", "databricks-claude-sonnet-4"),
        ("meta.llama3-1-70b-instruct-v1:0", "meta-llama/Llama-3.1-70B-Instruct"),
        ("openai.gpt-oss-120b-1:0", "gpt-oss:120b"),
        ("mistral.mistral-large-2402-v1:0", "mistral:mistral-large-latest"),
        ("alpaca_eval_cot_gpt4_turbo_fn", "gpt4_1106_preview"),
        ("weighted_alpaca_eval_clf_cot_gpt4_turbo", "gpt-4-turbo"),
        ("alpaca_eval_vllm_llama3_70b_fn", "Meta-Llama-3-70B-Instruct"),
        ("openai:gpt-5.5", "openai:responses:gpt-5.5 / Answer {{q}} in yes/no (briefly)"),
        ("cohere:command-r+", "command-r-plus"),
        ("openai:chat:house-7b", "house-7b"),
    ],
)
def test_one_model_under_two_names(judge, system):
    assert kinship(judge, [system]) == Kinship((system,), ())


@pytest.mark.parametrize(
    ("judge", "system"),
    [
        ("gpt-4o-mini", "ft:gpt-4o-mini-2024-07-18:acme::9abc"),
        ("anthropic.claude-v2", "claude-v1"),
        ("deepseek-v3", "deepseek-v2"),
        ("claude-sonnet-4-5", "claude-sonnet-5-4"),
        ("vicuna-13b-v1.5", "vicuna-13b-v1.3"),
        ("ollama:llama3:8b", "ollama:llama3:70b"),
        ("command-r+", "command-r"),
    ],
)
def test_two_models_of_one_maker(judge, system):
    assert kinship(judge, [system]) == Kinship((), (system,))


def test_a_panel_is_kin_to_each_of_its_members():
    systems = ["claude-2", "gemini-pro", "gpt-4", "gpt-4o"]
    assert kinship("anthropic/claude-2 + openai/gpt-4o", systems) == Kinship(
        ("claude-2", "gpt-4o"), ("gpt-4",)
    )


def test_a_labelled_system_is_matched_by_its_model():
    models = {"new": "openai:gpt-5", "old": "openai:gpt-4o", "opus.txt": "echo"}
    assert kinship("gpt-5", models, models=models) == Kinship(("new",), ("old",))


def test_people_are_kin_to_no_system():
    assert kinship("human", ["human", "gpt-4"]) == Kinship((), ())
