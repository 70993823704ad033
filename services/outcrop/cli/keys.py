"""`outcrop keys`."""

from outcrop.cli.common import Commands, Options, UsageError, complain, connect, names


def register(commands: Commands) -> None:
    parser = commands.add("keys", keys, collection=False)
    parser.add_argument("action", nargs="?", choices=("list", "create", "revoke"), default="list")
    parser.add_argument("name", nargs="?", metavar="NAME|ID", help="whose key to create, or the id of one to revoke")
    parser.add_argument("--role", choices=("read", "write", "admin"), help="default: read")
    parser.add_argument("--collections", type=names, metavar="A,B", help="the only ones that it may use; default: all")
    parser.add_argument("--groups", type=names, metavar="A,B", help="hold it to what these reader groups may see")


def keys(options: Options) -> None:
    """List, create or revoke API keys.

    From the first key on, every call to the server needs one. Commands on the data folder itself never do.
    """
    from outcrop.cli.output import plain, print_json, show

    if (options.action == "list") != (options.name is None):
        raise UsageError("write `keys list`, `keys create NAME` or `keys revoke ID`")
    if options.action != "create" and (options.role or options.collections or options.groups):
        raise UsageError("--role, --collections and --groups go with `keys create`")
    with connect(options) as client:
        if options.action == "create":
            role = options.role or "read"
            key = client.create_key(options.name, role, collections=options.collections, groups=options.groups)
            complain(f"Made the {role} key {key.id}. Keep its secret now: it cannot be shown again.")
            print_json(key) if options.json else print(key.secret)
        elif options.action == "revoke":
            client.revoke_key(options.name)
            complain("Revoked the key.")
        else:
            show(
                options,
                client.keys(),
                lambda key: {name: value for name, value in plain(key).items() if name != "secret"},
                lambda key: {
                    "id": key.id,
                    "role": "revoked" if key.revoked else key.role,
                    "collections": ", ".join(key.collections) or "all",
                    "groups": ", ".join(key.groups),
                    "created": key.created and f"{key.created.astimezone():%Y-%m-%d}",
                    "name": key.name,
                },
                empty="There are no keys.",
            )
