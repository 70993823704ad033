"""`outcrop add`."""

from outcrop.cli.common import Commands, Options, connect, names


def register(commands: Commands) -> None:
    parser = commands.add("add", add)
    parser.add_argument("paths", nargs="+", metavar="PATH", help="reports, images, or folders of them")
    parser.add_argument(
        "--labels", metavar="folders|FILE.csv", help="label each file by its folder's name, or from a table"
    )
    parser.add_argument("--metadata", metavar="FILE.csv", help="a table with a `file` column and one for each field")
    parser.add_argument("--readers", type=names, metavar="A,B", help="the only groups that may see these documents")
    parser.add_argument(
        "--space", action="append", default=[], metavar="S", help="also index the collection in this space"
    )
    parser.add_argument(
        "--no-wait", action="store_true", help="return once the files are stored, before they are searchable"
    )


def add(options: Options) -> int:
    """Add reports and images, and wait until they can be searched.

    A file that has changed is replaced, and one that has not is skipped.
    """
    from outcrop.cli.collections import add_spaces
    from outcrop.cli.importing import Import

    job = Import(options.paths, labels=options.labels, metadata=options.metadata, readers=options.readers)
    with connect(options) as client:
        if options.space:
            add_spaces(client, options.space)
        return job.run(client, as_json=options.json, wait=not options.no_wait)
