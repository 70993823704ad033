"""`outcrop classify`, `train`, `classifiers` and `suggest`."""

import argparse
import functools
from typing import TYPE_CHECKING

from outcrop.cli import evaluate, jobs
from outcrop.cli.collections import settle
from outcrop.cli.common import Commands, Options, UsageError, connect, count, names, printable
from outcrop.cli.learning import (
    TYPES,
    add_learning_options,
    learning_options,
    print_classes,
    print_notes,
    score_cells,
    whole,
)
from outcrop.cli.where import add_where, parse_where

if TYPE_CHECKING:
    from outcrop.client.classification import Classifier

_NAME = "NAME[:VERSION]"


def register(commands: Commands) -> None:
    parser = commands.add("classify", classify)
    parser.add_argument("files", nargs="+", metavar="FILE")
    classes = parser.add_mutually_exclusive_group()
    classes.add_argument("--classifier", type=_versioned, default=("", 0), metavar=_NAME, help="a trained classifier")
    classes.add_argument("--labels", type=names, metavar="A,B,C", help="classes in plain words")

    parser = commands.add("train", train)
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("--classifier", default="auto", metavar="TYPE", help=f"{TYPES}; default: auto")
    parser.add_argument(
        "--space", default="", metavar="S", help="several joined by +, or auto for all that the collection has"
    )
    parser.add_argument("--labels", type=names, default=[], metavar="A,B,C", help="train only these labels")
    add_where(parser)
    add_learning_options(parser)
    parser.add_argument("--no-activate", action="store_true", help="keep the figures' present predictions")
    parser.add_argument("--no-wait", action="store_true", help="leave the job to the running server")

    parser = commands.add("classifiers", classifiers)
    parser.add_argument("name", nargs="?", type=_versioned, default=("", 0), metavar=_NAME)
    change = parser.add_mutually_exclusive_group()
    for action, text in {
        "activate": "relabel the collection with this version, or with the newest",
        "restore": "go back to the version that was active before",
        "deactivate": "take its predictions off the figures",
        "delete": "delete this version, or all of them",
    }.items():
        change.add_argument(f"--{action}", dest="change", action="store_const", const=action, help=text)

    parser = commands.add("suggest", suggest)
    parser.add_argument("name", type=_versioned, metavar=_NAME)
    parser.add_argument("--wrong", action="store_true", help="labels that are probably wrong")
    parser.add_argument("--limit", type=whole, default=20, metavar="N", help="default: 20")
    add_where(parser)

    evaluate.register(commands)
    jobs.register(commands)


def classify(options: Options) -> int:
    """Say what images are: their kind, one of some labels in plain words, or a trained classifier's class."""
    from outcrop.cli.inputs import Failures, each_file, find_files
    from outcrop.cli.output import plain, show
    from outcrop.client.inputs import path_id

    if options.labels is not None and len(set(options.labels)) < 2:
        raise UsageError("--labels needs at least two classes to choose among, separated by commas")
    failures, files = Failures(), find_files(options.files)
    name, version = options.classifier
    with connect(options) as client:
        work = functools.partial(client.classify, labels=options.labels or (), classifier=name, version=version)
        show(
            options,
            each_file(files, work, failures),
            lambda item: {"source": path_id(item[0]), **plain(item[1][0]), "alternatives": plain(item[1][1:5])},
            lambda item: {
                "file": item[0].name,
                "label": ", ".join([item[1][0].label, *item[1][0].other_labels]),
                "confidence": f"{item[1][0].confidence:.2f}",
            },
        )
    return failures.status


def train(options: Options) -> None:
    """Train a classifier on the collection's labelled figures, score it, and label every figure with it.

    Each run makes a new version; `outcrop classifiers NAME --restore` goes back to the one before.
    """
    from outcrop.cli.output import plain, show

    settings = learning_options(options)
    settings.update(where=parse_where(options.where), labels=options.labels)
    with connect(options) as client:
        job = client.train(
            options.name, type=options.classifier, space=options.space, activate=not options.no_activate, **settings
        )
        if options.no_wait:
            show(options, [job], plain, lambda job: {"job": job.id})
            return
        trained = client.classifier(options.name, jobs.follow(client, job).version)
        if trained.active:
            settle(client)
    _describe(options, trained)


def classifiers(options: Options) -> None:
    """List the trained classifiers and their versions, show one version, or change which is active."""
    from outcrop.cli.output import show

    name, version = options.name
    if options.change and not name:
        raise UsageError(f"--{options.change} needs a classifier's name")
    if version and options.change in ("restore", "deactivate"):
        raise UsageError(f"--{options.change} takes a name without a version")
    with connect(options) as client:
        if version and not options.change:
            _describe(options, client.classifier(name, version))
            return
        if options.change:
            getattr(client, f"{options.change}_classifier")(name, *([version] if version else []))
            settle(client)
        found = list(client.classifiers("" if options.change == "delete" else name))
    show(options, found, _as_json, _as_row, empty="There are no classifiers; `outcrop train NAME` makes one.")
    print_notes(classifier.problem for classifier in found if classifier.active and classifier.problem)


def suggest(options: Options) -> None:
    """Suggest which figures to label next, or which labels are probably wrong."""
    from outcrop.cli.output import figure_row, plain, show

    name, version = options.name
    with connect(options) as client:
        where = parse_where(options.where)
        found = client.suggest(name, version=version, wrong=options.wrong, limit=options.limit, where=where)
    show(
        options,
        found,
        lambda one: plain(one.figure) | plain(one.prediction) | {"reason": one.reason},
        lambda one: (
            {key: value for key, value in figure_row(one.figure).items() if key in ("id", "document", "page")}
            | {"looks like": one.prediction.label, "why": one.reason}
        ),
        empty="No label looks wrong." if options.wrong else "No figure is left to label.",
    )


def _describe(options: Options, classifier: "Classifier") -> None:
    from outcrop.cli.output import print_json, print_table

    print_notes([*classifier.notes, *filter(None, [classifier.problem])])
    if options.json:
        print_json(_as_json(classifier))
        return
    print(
        f"{classifier.name}:{classifier.version} {'is' if classifier.active else 'is not'} active. It learned "
        f"{len(classifier.classes)} classes from {count(classifier.examples, 'figure')}."
    )
    print(printable(classifier.description))
    if evaluation := classifier.evaluation:
        print(f"\nScores in per cent, on {evaluation.method}:\n")
        print_table([score_cells(evaluation)])
        print_classes(evaluation)


def _as_json(classifier: "Classifier") -> dict:
    from outcrop.cli.output import plain

    return plain(classifier) | (classifier.evaluation.scores if classifier.evaluation else {})


def _as_row(classifier: "Classifier") -> dict[str, object]:
    scores = score_cells(classifier.evaluation)
    return {
        "classifier": f"{classifier.name}:{classifier.version}",
        "state": ", ".join(["active"] * classifier.active + ["space changed"] * bool(classifier.problem)),
        "trained": f"{classifier.created.astimezone():%Y-%m-%d %H:%M}",
        "figures": classifier.examples,
        "classes": len(classifier.classes),
        "accuracy": scores.get("accuracy"),
        "macro F1": scores.get("macro F1"),
        "type": classifier.type,
        "spaces": "+".join(classifier.spaces),
    }


def _versioned(text: str) -> tuple[str, int]:
    name, colon, version = text.partition(":")
    if colon and not (name and whole(version)):
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME:VERSION, with a version from 1")
    return name, int(version or 0)
