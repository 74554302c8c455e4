"""Only `platform` knows which system it is on, and its modules behave alike on each."""

import ast
import re
import subprocess
import sys
import threading

import pytest

from afield.platform import (
    atomic_file,
    child_process,
    control_socket,
    paths,
    shared_memory,
    streams,
)
from support import ROOT

PACKAGE = ROOT / "python" / "afield"

#: What one of the systems lacks, or what asks which it is.
MODULES = r"fcntl|resource|signal|select|termios|pwd|grp|pty|msvcrt|_winapi|winreg|platform|shlex"
NAMES = r"""sys\.platform|os\.name|os\.uname|socket\.(AF_UNIX|MSG_\w+)|ctypes\.(WinDLL|windll)
  |os\.(fork|kill|killpg|getuid|pread|pwrite|memfd_create|setsid|nice|sched_\w+|statvfs|mkfifo)
  |os\.(getloadavg|sysconf|O_NONBLOCK|O_CLOEXEC)|mmap\.(MAP|PROT)_\w+|time\.clock_\w+
  |tempfile\.NamedTemporaryFile|asyncio\.run"""
KEYWORDS = {"pass_fds", "start_new_session", "preexec_fn", "creationflags"}
PLACES = r"/(proc|dev|sys|tmp|usr|etc|bin)/|.*\bapt(-get)? install"


def particulars(tree):
    for node in ast.walk(tree):
        match node:
            case ast.Import() | ast.ImportFrom():
                start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                own = rf"({MODULES}|afield\.platform\.(linux|windows))(\.|$)"
                found = any(re.match(own, start + alias.name) for alias in node.names)
            case ast.Attribute(ast.Name(module), name):
                found = re.fullmatch(NAMES, f"{module}.{name}", re.VERBOSE)
            case ast.keyword(name):
                found = name in KEYWORDS
            case ast.Constant(str(text)):
                found = re.match(PLACES, text)
            case ast.Call(ast.Attribute(_, "read_text"), [], keywords):
                found = not any(it.arg == "encoding" for it in keywords)
            case _:
                found = False
        if found:
            yield node.lineno


def test_no_python_outside_platform_knows_the_system():
    assert {*particulars(ast.parse("import signal\nos.fork()\nx.read_text()"))} == {1, 2, 3}
    known = [
        f"{path.relative_to(PACKAGE)}:{line}"
        for path in PACKAGE.rglob("*.py")
        if not path.is_relative_to(PACKAGE / "platform")
        for line in particulars(ast.parse(path.read_bytes()))
    ]
    assert known == []


def test_no_cpp_outside_platform_knows_the_system():
    """window/linux.cpp and window/windows.cpp are the halves of GLFW's native calls."""
    particular = re.compile(r"_WIN32|_WIN64|__linux__|__MINGW|\bfopen\(|\"/(proc|dev|tmp)/")
    files = [*(ROOT / "engine").rglob("*.h"), *(ROOT / "engine").rglob("*.cpp")]
    outside = [path for path in files if path.parent.name != "platform"]
    assert [path.name for path in outside if particular.search(path.read_text("utf-8"))] == []


def offered(body):
    """The public names, each with its arguments or its own names."""
    found = {}
    for node in body:
        match node:
            case ast.FunctionDef(name, arguments):
                found[name] = ast.unparse(arguments)
            case ast.ClassDef(name):
                found[name] = offered(node.body)
            case ast.Assign([ast.Name(name)]):
                found[name] = None
    return {name: it for name, it in found.items() if not re.match("_[^_]|[A-Z]$", name)}


def test_each_system_offers_the_same():
    linux, windows = (
        {
            path.name: offered(ast.parse(path.read_bytes()).body)
            for path in (PACKAGE / "platform" / system).glob("[!_]*.py")
        }
        for system in ("linux", "windows")
    )
    assert linux == windows


def test_paths_have_slashes_and_a_neighbour_with_a_longer_name_is_outside(tmp_path):
    sheet = tmp_path / "sheet"
    assert paths.within(sheet / "lib" / "é.glsl", sheet) == "lib/é.glsl"
    assert paths.within(paths.joined(sheet, "lib", "a.py"), sheet) == "lib/a.py"
    outside = tmp_path / "sheet 2" / "a.py"
    assert paths.within(outside, sheet) == outside.as_posix()


def test_another_process_opens_a_shared_file_and_a_pipe_by_name():
    file, (reading, writing) = shared_memory.SharedFile("test"), shared_memory.wide_pipe()
    file.map(5)[:] = b"hello"
    code = """import sys
from afield.platform import shared_memory
with shared_memory.open_file(sys.argv[2], "wb") as pipe:
    pipe.write(shared_memory.map_to_read(sys.argv[1])[:] + b"\\n")"""
    names = [file.path, shared_memory.path_of(writing)]
    subprocess.run([sys.executable, "-c", code, *names], check=True)
    with open(reading, "rb") as pipe, open(writing, "wb"):
        assert pipe.readline() == b"hello\n"
    file.close()


def test_one_process_listens_at_an_address_and_each_client_gets_its_own_connection(tmp_path):
    address = control_socket.address(f"test-{hash(tmp_path):x}")
    assert control_socket.connect(address) is None
    listener = control_socket.Listener(address)
    clients = []
    threads = [
        threading.Thread(target=lambda: clients.append(control_socket.connect(address)))
        for _ in range(4)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    for number, client in enumerate(clients):
        client.sendall(bytes([number]))
    heard = set()
    for _ in clients:
        assert streams.readable([listener.fileno()], 60)
        with listener.accept() as connection:
            heard |= {*connection.recv(9)}
    assert heard == {0, 1, 2, 3}
    with pytest.raises(control_socket.InUse):
        control_socket.Listener(address)
    for each in (listener, *clients):
        each.close()
    assert control_socket.connect(address) is None


def test_a_sweep_takes_only_the_files_of_writers_that_have_gone(tmp_path):
    abandoned = tmp_path / ".afield-0123456789ab.png"
    abandoned.touch()
    with atomic_file.beside(tmp_path / "a.png") as living:
        atomic_file.sweep(tmp_path)
        assert [*tmp_path.iterdir()] == [living]


def test_a_command_is_typed_with_quotes_only_where_it_needs_them():
    typed = child_process.typed(["pip", "a b", "shapely>=2"])
    assert typed.replace("'", '"') == 'pip "a b" "shapely>=2"'
