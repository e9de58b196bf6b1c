import zipfile

import pytest

from buildgen._pip.metadata import installed_modules, metadata_stamp


def install(site, name, files="", headers=""):
    info = site / f"{name}-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text(f"Name: {name}\n{headers}\nImport-Name: prose\n")
    (info / "RECORD").write_text("".join(f"{file},,\n" for file in files.split()))
    return info


def build_wheel(folder, name, files="", headers=""):
    with zipfile.ZipFile(folder / f"{name}-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}-1.0.dist-info/METADATA", f"Name: {name}\n{headers}")
        for file in files.split():
            wheel.writestr(file, "")


@pytest.fixture(params=[install, build_wheel])
def add(request):
    return request.param


@pytest.mark.parametrize(
    ("files", "modules"),
    [
        ("yaml/__init__.py yaml/loader.py _yaml/__init__.py", "yaml _yaml"),
        ("six.py __pycache__/six.cpython-311.pyc ../../bin/tool.py", "six"),
        ("_a.cpython-311-x86_64-linux-gnu.so b.abi3.so c.pyd my.libs/libz.so", "_a b c"),
        ("acme/cloud/db/__init__.py acme/cloud/db/x.py acme/util.py", "acme.cloud.db acme.util"),
        ("backports/__init__.py backports/tarfile/__init__.py", "backports.tarfile"),
        ("foo-stubs/__init__.pyi foo-stubs/helper.py", ""),
        ("foo/__init__.py tests/__init__.py", "foo"),
    ],
)
def test_modules_come_from_the_files(tmp_path, add, files, modules):
    add(tmp_path, "My.Lib", files)
    assert installed_modules(tmp_path) == dict.fromkeys(modules.split(), ("my_lib",))


@pytest.mark.parametrize(
    ("headers", "modules"),
    [("Import-Name: a.b\nImport-Name: _c ; private\n", ["_c", "a.b"]), ("Import-Name:\n", [])],
)
def test_declared_import_names_win(tmp_path, add, headers, modules):
    add(tmp_path, "lib", "other.py", headers)
    assert list(installed_modules(tmp_path)) == modules


def test_a_shared_package_is_shared_out(tmp_path, add):
    add(tmp_path, "one", "acme/__init__.py acme/both.py acme/a/__init__.py acme/a/x.py")
    add(tmp_path, "two", "acme/__init__.py acme/both.py acme/b.py")
    expected = {"acme": ("one", "two"), "acme.a": ("one",), "acme.b": ("two",)}
    assert installed_modules(tmp_path) == expected


@pytest.mark.parametrize("site", ["lib/python3.12/site-packages", "Lib/site-packages"])
def test_virtual_environments(tmp_path, site):
    install(tmp_path / site, "six", "six.py")
    assert installed_modules(tmp_path) == {"six": ("six",)}


def test_top_level_serves_where_no_file_is_listed(tmp_path):
    info = install(tmp_path, "shop", "__editable___shop_finder.py __editable__.shop.pth")
    (info / "top_level.txt").write_text("cart\ngoogle\nfoo-stubs\n")
    assert installed_modules(tmp_path) == {"cart": ("shop",)}


def test_a_wheel_may_keep_modules_in_its_data_folder(tmp_path):
    build_wheel(tmp_path, "lib", "lib-1.0.data/purelib/a.py lib-1.0.data/scripts/b.py")
    assert installed_modules(tmp_path) == {"a": ("lib",)}


def test_what_cannot_be_read_provides_nothing(tmp_path):
    install(tmp_path, "six", "six.py")
    (install(tmp_path, "bad") / "RECORD").write_bytes(b"\xff\x00")
    (tmp_path / "cut-1.0-py3-none-any.whl").write_bytes(b"PK")
    (tmp_path / "empty-1.0.dist-info").mkdir()
    assert installed_modules(tmp_path) == {"six": ("six",)}
    assert installed_modules(tmp_path / "missing") == {}


def test_the_stamp_follows_distributions_only(tmp_path, add):
    empty = metadata_stamp(tmp_path)
    (tmp_path / "notes.txt").touch()
    assert metadata_stamp(tmp_path) == empty
    add(tmp_path, "six", "six.py")
    assert metadata_stamp(tmp_path) != empty
