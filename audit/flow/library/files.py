"""Reading and writing files, and loading data sets."""

import posixpath
import re
from dataclasses import replace

from audit.flow import cuts, names, roles, text
from audit.flow.library import contents
from audit.flow.library.call import Call
from audit.flow.objects import Instance, Made
from audit.flow.values import GAP, MAX_ITEMS, NOTHING, REAL, ROLES, Value, constant, gather
from audit.work.paths import expand, matches

MAX_LISTED = 6
MIN_KNOWN = 6
_FILE = Made("file")
_READS = re.compile(
    r"read_\w+|load\w*|\w+_load|fetch_\w+|genfromtxt|fromfile|imread|memmap|connect"
)
_READS_HANDLE = {"read", "readlines", "readline", "reader", "DictReader"}
_SAVES = {"save", "savez", "savez_compressed", "savetxt", "dump", "save_file", "safe_dump"}
_SAVES_SELF = re.compile(r"to_(csv|json|parquet|pickle|feather)|tofile|save_model|save_pretrained")
_WRITES = {"write", "writelines", "writerow", "writerows", "write_text", "write_bytes"}
_LISTS = {"exists", "isfile", "isdir", "is_file", "is_dir", "listdir", "scandir", "iterdir", "stat"}
_COPIES = {"copy", "copy2", "copyfile", "copytree", "move", "rename", "replace", "symlink"}
_DATA_SETS = re.compile(r"(torchvision|torch_geometric|torchtext|torchaudio|dgl|ogb)\b.*data")


def handle(call: Call) -> Value | None:
    name, subject, machine = call.name, call.subject, call.machine
    if name in ("open", "ZipFile", "File") and "Image" not in call.module:
        mode = call.argument(0 if call.receiver else 1, "mode").text
        line = None if set(mode) & set("wax") else _line(call, subject)
        return Value(subject.marks, text=subject.text or GAP, element=line, ref=_FILE)
    if name in ("writer", "DictWriter") and subject.ref == _FILE:
        return subject
    if name in _WRITES and (call.receiver or call.module == "sys.stdout"):
        file = constant(machine.world.output) if call.module == "sys.stdout" else subject
        return _save(call, file, call.argument(0))
    if name in ("plot", "errorbar", "bar", "semilogy") and call.arguments:
        machine.plotted = gather([machine.plotted, *call.arguments])
    if name == "savefig":
        return _save(call, call.argument(0), machine.plotted)
    if name in _SAVES or _SAVES_SELF.fullmatch(name):
        return _save_call(call)
    if name in ("glob", "iglob", "rglob", "walk") or name in _LISTS:
        return _listing(call)
    if name in _COPIES and call.module in ("shutil", "os"):
        target = machine.locate(call.argument(1, "dst").text)
        if name.startswith("copy"):
            machine.record("copy", text=machine.locate(subject.text), path=target)
        return _save(call, call.argument(1, "dst"), _load(call, subject))
    if name in ("load_state_dict", "load_weights") and call.receiver:
        return call.change_receiver(subject.plus(call.argument(0).only("taught", "loaded").marks))
    if name == "read" and isinstance(subject.ref, Made) and "ConfigParser" in subject.ref.name:
        return call.change_receiver(replace(_load(call, call.argument(0)), ref=Made("sections")))
    if name == "loads" or (name in _READS_HANDLE and subject.ref != _FILE):
        return subject
    if _READS.fullmatch(name) or name in _READS_HANDLE or name == "open":
        return _load(call, next((v for v in call.operands if v.text), _named_file(call)))
    is_class = name[:1].isupper() and name not in ("Data", "HeteroData", "Batch")
    if _DATA_SETS.match(call.module) and "utils" not in call.module and is_class:
        return _load(call, NOTHING)
    return None


def _named_file(call: Call) -> Value:
    named = (v for key, v in call.keywords.items() if v.text and key not in ("sep", "delimiter"))
    return next(named, call.subject)


def split_asked(values: list[Value], keywords: dict[str, Value]) -> str | None:
    """The split that the arguments of a loader name."""
    for flag in ("train", "is_train", "training"):
        if isinstance(wanted := keywords.get(flag, NOTHING).const, bool):
            return "train" if wanted else "test"
    for value in values:
        if value.text.startswith("/workspace/inputs"):
            return "test"
        for part in reversed(value.text.split("/")[-3:]):
            if split := names.split_of(part):
                return split
    return None


def _line(call: Call, file: Value) -> Value | None:
    """What a loop over the open file gives."""
    path = call.machine.locate(file.text)
    call.machine.record("read", path=path)
    if (saved := _saved(call, path)) is not None and saved.has(*ROLES):
        return Value(saved.flat)
    if matches(path, call.machine.world.hidden):
        return _answers(call)
    split = split_asked([file], {}) or ("all" if path and GAP not in path else "part")
    line = roles.loaded(call.site, posixpath.splitext(posixpath.basename(path))[0], split)
    return cuts.rows(call.machine, line, cuts.of_file(path))


def _saved(call: Call, path: str) -> Value | None:
    """What an earlier program left there. Either path may have an unknown part."""
    disk = call.machine.world.disk
    if path in disk or len(path.strip(f"{GAP}*/")) < MIN_KNOWN:
        return disk.get(path)
    for other, value in reversed(list(disk.items())[-MAX_ITEMS:]):
        one, two = (name.replace(GAP, "*") for name in (path, other))
        alike = matches(one, [two]) or matches(two, [one])
        if alike and len(two.strip("*/")) >= MIN_KNOWN and not value.has("generated"):
            return value if value.has("prediction", "taught") else None
    return None


def _answers(call: Call) -> Value:
    return Value({("loaded", ""): call.site, ("label", "test"): call.site})


def _load(call: Call, file: Value) -> Value:
    machine, site = call.machine, call.site
    path = machine.locate(file.text)
    machine.record("read", path=path)
    saved = _saved(call, path)
    if saved is not None and _is_drawn(saved):
        origin = saved.site("random") or saved.site("shuffled") or site
        return Value({("generated", ""): origin, ("input", names.split_of(path) or "all"): site})
    if saved is not None and (
        saved.has(*ROLES, "model", "taught") or isinstance(saved.ref, Instance)
    ):
        saved = saved.marked("stored", site) if saved.details("label") - {"train", "val"} else saved
        return Value(element=replace(saved, columns=None)) if call.name == "DictReader" else saved
    content = machine.world.read(path) if path and GAP not in path else None
    if matches(path, machine.world.hidden) and call.name not in ("read_csv", "DictReader"):
        return _answers(call)
    if content and (settings := contents.settings(call, path, content)):
        return settings
    asked = split_asked([file, *call.keywords.values()], call.keywords)
    asked = "test" if matches(path, machine.world.hidden) else asked
    inherited = (Value(file.marks) if file.ref == _FILE else file).only(
        "input", "filtered", "carved", "cut"
    )
    whole = (path and GAP not in path) or call.name.startswith(("load_", "fetch_"))
    stem = posixpath.splitext(posixpath.basename(path))[0]
    splits = {asked} if asked else inherited.details("input") or {"all" if whole else "part"}
    parts = [roles.loaded(site, stem, split) for split in sorted(splits)]
    value = cuts.rows(machine, gather([*parts, inherited.without("input")]), cuts.of_file(path))
    return contents.with_columns(call, value, content) if content else value


def _is_drawn(saved: Value) -> bool:
    if saved.has("loaded", "taught", "model"):
        return False
    return saved.has("generated") or (saved.has("shuffled", "random") and not saved.has(*REAL))


def _save_call(call: Call) -> Value:
    if call.subject.ref == "sys.stdout":
        return _save(call, constant(call.machine.world.output), call.argument(1))
    file = next((value for value in call.everything if value.text), NOTHING)
    rest = [value for value in call.operands if value is not file]
    if call.name.startswith("savez"):
        return _save(call, file, Value(gather(rest).marks, fields=call.keywords))
    return _save(call, file, rest[0] if rest else NOTHING)


def _save(call: Call, file: Value, value: Value) -> Value:
    machine = call.machine
    path = machine.locate(file.text)
    machine.record("save", value, path=path)
    text.report(machine, value, path)
    if path and machine.reached:
        machine.world.disk[path] = value
    return NOTHING


def _listing(call: Call) -> Value:
    machine, root = call.machine, call.subject.text or GAP
    if call.name in _LISTS:
        machine.record("list", path=machine.locate(root))
        if call.name in ("exists", "isfile", "is_file") and (known := _exists(call, root)):
            return known
        if call.name in ("listdir", "iterdir") and (files := _matching(call, f"{root}/*")):
            shown = files if call.name == "iterdir" else map(posixpath.basename, files)
            return Value(items=tuple(map(constant, shown)), ref=Made("list"))
        found = f"{root}/{GAP}" if call.name == "iterdir" else GAP
        return Value(machine.opaque().marks, element=Value(text=found))
    if call.name == "walk":
        machine.record("search", path=machine.locate(root))
        folder, name = Value(text=f"{root}/{GAP}"), Value(element=Value(text=GAP))
        return Value(element=Value(machine.opaque().marks, items=(folder, name, name)))
    pattern = root
    if call.receiver:
        pattern += ("/**/" if call.name == "rglob" else "/") + call.argument(0).text
    machine.record("search" if "**" in pattern else "list", path=machine.locate(pattern))
    if files := _matching(call, pattern):
        return Value(items=tuple(map(constant, files)), ref=Made("list"))
    return Value(element=Value(machine.opaque().marks, text=pattern))


def _exists(call: Call, file: str) -> Value | None:
    """Data may have been left out of the evidence, so only settings are known to be absent."""
    world, path = call.machine.world, call.machine.locate(file)
    if path in world.disk:
        return constant(True)
    is_settings = path.endswith(contents.SETTINGS) and GAP not in path and not path.startswith("/")
    is_absent = is_settings and not call.site.authored and world.read(path) is None
    return constant(False) if is_absent else None


def _matching(call: Call, pattern: str) -> list[str]:
    """The files of a glob, where they are few and hold more than one split."""
    world = call.machine.world
    files = expand(call.machine.locate(pattern), world.files)
    splits = {names.split_of(posixpath.basename(file)) for file in files}
    few = len(files) <= MAX_LISTED and len(splits) > 1
    return [posixpath.join(world.root, file) for file in files] if few else []
