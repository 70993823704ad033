"""`outcrop classify`."""

import functools

from outcrop.cli import jobs
from outcrop.cli.common import Commands, Options, UsageError, connect, names


def register(commands: Commands) -> None:
    parser = commands.add("classify", classify)
    parser.add_argument("files", nargs="+", metavar="FILE")
    classes = parser.add_mutually_exclusive_group()
    classes.add_argument("--classifier", default="", metavar="NAME", help="a trained classifier")
    classes.add_argument("--labels", type=names, metavar="A,B,C", help="classes in plain words")
    jobs.register(commands)


def classify(options: Options) -> int:
    """Say what images are: their kind, one of some labels in plain words, or a trained classifier's class."""
    from outcrop.cli.inputs import Failures, each_file, find_files
    from outcrop.cli.output import plain, show
    from outcrop.client.inputs import path_id

    if options.labels is not None and len(set(options.labels)) < 2:
        raise UsageError("--labels needs at least two classes to choose among, separated by commas")
    failures, files = Failures(), find_files(options.files)
    with connect(options) as client:
        work = functools.partial(client.classify, labels=options.labels or (), classifier=options.classifier)
        show(
            options,
            each_file(files, work, failures),
            lambda item: {"source": path_id(item[0]), **plain(item[1][0]), "alternatives": plain(item[1][1:5])},
            lambda item: {
                "file": item[0].name,
                "label": item[1][0].label,
                "confidence": f"{item[1][0].confidence:.2f}",
            },
        )
    return failures.status
