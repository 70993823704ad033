"""`outcrop evaluate`."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from outcrop.cli.common import Commands, Options, UsageError, complain, connect, count, names, printable
from outcrop.cli.learning import (
    TYPES,
    add_learning_options,
    learning_options,
    print_classes,
    print_notes,
    score_cells,
    whole,
)

if TYPE_CHECKING:
    from outcrop.client.evaluation import Study


def register(commands: Commands) -> None:
    from outcrop.settings import PRECISIONS

    parser = commands.add("evaluate", evaluate, collection=False)
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="class folders, or images and a labels.csv")
    parser.add_argument(
        "--space",
        action="append",
        default=[],
        metavar="S",
        help="a space, several joined by +, or auto (clip+dinov2); repeat to compare; default: clip",
    )
    parser.add_argument(
        "--classifier",
        action="extend",
        type=names,
        default=[],
        metavar="TYPE",
        help=f"{TYPES}; several, with commas, are compared; in retrieval, the query is classified first",
    )
    parser.add_argument("--task", choices=("classify", "retrieve"), default="classify", help="default: classify")
    parser.add_argument("--report", type=Path, metavar="FILE.html", help="write tables and pictures there")
    add_learning_options(parser)
    parser.add_argument("--also-flat", action="store_true", help="score without the taxonomy too")
    parser.add_argument("--repeats", type=whole, default=1, metavar="N", help="draw the folds N times")
    parser.add_argument("--at", type=whole, action="append", default=[], metavar="K", help="precision at K results")
    parser.add_argument("--precision", choices=("auto", *PRECISIONS), default="auto", metavar="P", help="%(choices)s")


def evaluate(options: Options) -> int:
    """Score spaces and classifiers on a folder of labelled images, and store nothing.

    Vectors are cached, so a second run embeds nothing.
    """
    from outcrop.cli.inputs import Failures
    from outcrop.client.evaluation import folder_examples

    if options.report and (options.report.is_dir() or not options.report.parent.is_dir()):
        raise UsageError(f"the report cannot be written to {options.report}: name a file in a folder that exists")
    failures, learning = Failures(), learning_options(options)
    examples = folder_examples(options.folder, complain)
    with connect(options) as client, _bars() as progress:
        study = client.evaluate(
            examples,
            task=options.task,
            spaces=options.space,
            classifiers=options.classifier,
            also_flat=options.also_flat,
            repeats=options.repeats,
            depths=options.at,
            precision=options.precision,
            report=options.report and printable(options.folder.resolve().name or "/"),
            progress=progress,
            unreadable=failures.add,
            **learning,
        )
    print_notes(study.notes)
    (_print_json if options.json else _print_tables)(study)
    if options.report:
        options.report.write_text(study.report, encoding="utf-8")
        complain(f"Wrote {options.report}.")
    return failures.status


@contextlib.contextmanager
def _bars() -> Iterator[Callable[[str, int, int], None]]:
    """A progress bar for each step in turn."""
    from outcrop.cli.output import Advance, progress

    bars: dict[str, Advance] = {}
    with contextlib.ExitStack() as stack:

        def advance(step: str, done: int, total: int) -> None:
            if step not in bars:
                stack.close()
                bars[step] = stack.enter_context(progress(step))
            bars[step](done, total)

        yield advance


def _print_json(study: "Study") -> None:
    from outcrop.cli.output import plain, print_json

    for index, result in enumerate(study.results):
        line = plain(result)
        line = line.pop("scores") | line | {"images": study.images, "notes": study.notes}
        if found := study.comparison:
            line |= {"mean_rank": found.mean_ranks[index], "friedman_p": found.friedman_p}
            line |= {"critical_difference": found.critical_difference, "nemenyi_p": found.nemenyi_p[index]}
        print_json(line)


def _print_tables(study: "Study") -> None:
    from outcrop.cli.output import print_table

    first, found = study.results[0], study.comparison
    print(f"{count(study.images, 'image')} in {len(first.classes)} classes; {first.method}. Scores in per cent.\n")
    mixed = len({result.hierarchical for result in study.results}) > 1
    print_table(
        [
            {
                "space": result.space,
                "classifier": None if {r.classifier for r in study.results} == {"none"} else result.classifier,
                "levels": ("taxonomy" if result.hierarchical else "flat") if mixed else None,
                **score_cells(result),
                "mean rank": found and f"{found.mean_ranks[index]:.2f}",
            }
            for index, result in enumerate(study.results)
        ]
    )
    if found:
        verdict = (
            f"Mean ranks more than {found.critical_difference:.2f} apart differ by Nemenyi's test."
            if found.friedman_p < 0.05
            else "These folds show no difference."
        )
        print(f"\nFriedman's test: p = {found.friedman_p:.2g}. {verdict}")
    elif len(study.results) == 1:
        print_classes(first)
