"""Run a judge of your choice over Chatbot Arena battles, and audit it against the human votes.

    python examples/chatbot_arena_demo.py --judge openai:MODEL [--base-url URL] [--data FILE]

It makes two calls a battle, and keeps them in a cache: --dry-run counts them first.
"""

import argparse
import sys
from pathlib import Path

import duckdb

import judgebias

DATASET, DATASET_FILE = "lmarena-ai/arena-human-preference-55k", "train.csv"


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--judge", required=True, help="openai:MODEL, file.py:function, ...")
    parser.add_argument("--base-url", help="an OpenAI-compatible server")
    parser.add_argument("--api-key-env", help="the variable that holds that server's key")
    parser.add_argument("--data", type=Path, help=f"Arena battles; else {DATASET} is downloaded")
    parser.add_argument("--sample", type=int, default=400, help="how many battles (400)")
    parser.add_argument("--folder", type=Path, default=Path("arena-demo"), help="for the files")
    parser.add_argument("--dry-run", action="store_true")
    options = parser.parse_args(argv)
    battles, verdicts = options.folder / "battles.parquet", options.folder / "verdicts.parquet"

    try:
        options.folder.mkdir(parents=True, exist_ok=True)
        draw(options.data or download(), options.sample, battles)
        judged = judgebias.run(
            battles,
            judge=options.judge,
            base_url=options.base_url,
            api_key_env=options.api_key_env,
            out=verdicts,
            cache=options.folder / "cache.sqlite",
            dry_run=options.dry_run,
            progress=True,
        )
        print(judged)
        if judged.gate:
            return judged.gate.exit
        if not options.dry_run:
            print(judgebias.audit(verdicts, reference=battles))
    except (judgebias.InputError, judgebias.RunError, duckdb.Error, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2
    return 0


def download():
    try:
        from huggingface_hub import hf_hub_download

        return Path(hf_hub_download(DATASET, DATASET_FILE, repo_type="dataset"))
    except Exception as error:
        raise judgebias.InputError(
            f"{DATASET} could not be downloaded ({error}). The download needs "
            "`pip install huggingface-hub`; or name a file of battles with --data."
        ) from error


def draw(source, count, destination):
    """The same battles each time, and a larger sample holds a smaller, so the cache is reused."""
    read = {".csv": duckdb.read_csv, ".parquet": duckdb.read_parquet}.get(
        source.suffix, duckdb.read_json
    )
    battles = read(str(source)).set_alias("battle")
    battles.order("hash(battle)").limit(count).write_parquet(str(destination))


if __name__ == "__main__":
    sys.exit(main())
