"""`kbbench judge`: the faithfulness of answers from anywhere."""

from pathlib import Path

import click

from kbbench.cli.group import echo_text, json_option, main, print_json


@main.command()
@click.argument("answers", type=click.Path(path_type=Path))
@click.option("--url", help="Judge with ragas, through this OpenAI-compatible endpoint.")
@click.option("--model", help="The endpoint's model.")
@click.option("--key-variable", metavar="NAME", help="The environment variable that holds the endpoint's key.")
@json_option
def judge(answers: Path, url: str | None, model: str | None, key_variable: str | None, as_json: bool) -> None:
    """Score how far each answer is supported by its contexts, and show the sentences that are not.

    ANSWERS is a JSONL file with id, question, answer and contexts. Exits 1 if an answer could not be scored.
    """
    from kbbench.bench.answers.files import judge_file
    from kbbench.bench.answers.scoring import Judge

    endpoint = {"url": url, "model": model, "key_variable": key_variable}
    rows = []
    for row in judge_file(Judge.through({key: value for key, value in endpoint.items() if value}), answers):
        rows.append(row)
        if as_json:
            print_json(row.model_dump(mode="json"))
            continue
        result = row.error or (f"{row.faithfulness:.2f}" if row.answered else "no answer")
        echo_text(f"{row.id}  {result}")
        for sentence in row.unsupported:
            echo_text(f"    {sentence.text}\n      ({'; '.join(sentence.reasons)})")
    failed, refused = sum(bool(row.error) for row in rows), sum(not row.answered for row in rows)
    mean = sum(row.faithfulness for row in rows if row.answered) / len(rows)
    click.echo(
        f"Faithfulness {mean:.2f} over {len(rows):,} answers; {refused:,} refusals and {failed:,} failures count as 0.",
        err=as_json,
    )
    if failed:
        click.get_current_context().exit(1)
