"""A macro for each way in which large repositories wrap the Python rules."""

load("@pypi//:requirements.bzl", "requirement")
load("@rules_python//python:defs.bzl", "py_binary", "py_library", "py_test")
load("@shop//tools:helpers.bzl", "DEVICES", "anchored", "extended", "if_fast", "wheels")
load(":helpers.bzl", "render", "stamp", "stock", "typed_py_library", _library = "library")

module = _library
native_check = native.py_test
_DEFAULTS = ["//base:log", "//base:flags"]

def wrapped(**kwargs):
    kwargs.pop("strict", None)
    if kwargs.get("tags") == None:
        kwargs["tags"] = ["wrapped"]
    py_library(**kwargs)

def renamed_deps(name, files = [], needs = [], resources = []):
    py_library(name = name, srcs = files, deps = needs, data = resources)

def script(name, src, deps = None):
    py_binary(name = name, srcs = [src], main = src, deps = deps)

def named_check(name, srcs = None, **kwargs):
    py_test(name = name, srcs = srcs or ["checks/%s.py" % name], **kwargs)

def run_by_runner(name, **kwargs):
    if "srcs" in kwargs:
        fail("the name gives the source")
    runner = "//base:runner.py"
    deps = kwargs.pop("deps", []) + ["@pypi//reports"]
    named_check(name, [name + ".py", runner], main = runner, deps = deps, **kwargs)

def run_by_copy(name, srcs, deps):
    copy = "%s/runner.py" % native.package_name()
    if not native.existing_rule("copy_runner"):
        native.genrule(name = "copy_runner", srcs = ["//base:runner.py"], outs = [copy], cmd = "")
    inner = deps if hasattr(deps, "to_list") else depset(deps)
    deps = depset(["//base:running"], transitive = [inner])
    py_test(**dict(name = name, srcs = [copy] + srcs, main = copy, deps = deps))

def flattened(name, srcs, deps = []):
    deps = deps.to_list() if hasattr(deps, "to_list") else deps
    py_library(name = name, srcs = srcs if hasattr(srcs, "append") else [srcs], deps = deps)

def switched(name, deps = [], network = False, mode = "plain", **kwargs):
    if network:
        deps = deps + ["//base:network"]
    if mode not in ("plain", "traced"):
        fail("unknown mode")
    elif mode == "traced" or native.package_name().startswith("traced"):
        deps = deps + ["//base:tracing"]
    py_test(name = name, deps = deps, **kwargs)

def topped_up(name, srcs, **kwargs):
    deps = kwargs.pop("deps", [])
    for dep in _DEFAULTS:
        if dep not in deps:
            deps.append(anchored(dep))
    py_test(name = name, srcs = srcs, deps = depset(deps), **kwargs)

def with_defaults(name, srcs, deps = None):
    py_library(name = name, srcs = srcs, deps = deps or _DEFAULTS)

def twin(name, srcs, deps = [], **kwargs):
    py_library(name = name + "_lib", srcs = srcs, deps = deps, **kwargs)
    py_binary(name = name, srcs = srcs, deps = [name + "_lib"], visibility = ["//base:__pkg__"])

def deps_apart(name, deps = [], **kwargs):
    py_library(name = name + "_deps", deps = deps)
    py_binary(name = name, deps = if_fast([], [":%s_deps" % name]), **kwargs)

def tool_with_check(name, srcs, deps = None, checked = False, **kwargs):
    py_binary(name = name, srcs = srcs, deps = deps, **kwargs)
    if checked:
        named_check("smoke/" + name, srcs, main = srcs[0], deps = deps, **kwargs)

def per_device(name, srcs, deps = [], skip = [], device_deps = {}, make = py_test, **kwargs):
    names = []
    for device in [device for device in DEVICES if device not in skip]:
        more = list(device_deps.get(device, []))
        if device == "remote":
            more += ["//base:network"]
        names.append("{}_{}".format(name, device))
        make(name = names[-1], srcs = srcs, main = srcs[0], deps = deps + more, **kwargs)
    native.test_suite(name = name, tests = names)

def per_device_with_library(name, srcs, deps = []):
    py_library(name = name + "_lib", srcs = srcs, deps = deps, testonly = 1)
    per_device(name, srcs, deps + [name + "_lib"], make = topped_up)

def per_file(name, srcs, **kwargs):
    for src in srcs:
        py_test(name = src.split("/")[-1].split(".")[0], srcs = [src], **kwargs)

def every_check(deps = []):
    per_file("unused", native.glob(["*_test.py"]), deps = deps)

def library_and_check(name, deps = [], check_deps = [], visibility = None):
    py_library(name = name, srcs = [name + ".py"], deps = deps, visibility = visibility)
    py_test(name = name + "_test", srcs = [name + "_test.py"], deps = [name] + check_deps)

def sharing_deps(name, deps = [], check_deps = []):
    py_library(name = name, srcs = [name + ".py"], deps = deps)
    py_test(name = name + "_test", srcs = [name + "_test.py"], deps = [name] + deps + check_deps)

def closed(name, src):
    py_test(name = name, srcs = [src], main = src, deps = _DEFAULTS)

def deps_as_data(name, srcs, deps = []):
    py_test(name = name, srcs = srcs, data = deps)

def derived_deps(name, srcs, deps = []):
    py_library(name = name, srcs = srcs, deps = [dep + "_py" for dep in deps])

def generated(name, template, deps = []):
    native.genrule(name = name + "_gen", srcs = [template], outs = [name + ".py"], cmd = "")
    py_library(name = name, srcs = [name + "_gen"], deps = deps + ["//base:runtime"])

def generated_and_checked(name, template, check_src, deps = []):
    render(name = name + ".render", src = template, out = name + "_made.py")
    py_library(name = name + "_made", srcs = [":%s_made.py" % name], deps = deps)
    py_test(name = name, srcs = [check_src], main = check_src, deps = deps + [name + "_made"])

def selecting(name, srcs, deps = []):
    py_library(name = name, srcs = srcs, deps = deps + if_fast(["//base:jit"], ["//base:slow"]))

def sorting_deps(name, srcs, deps = []):
    outer = [dep for dep in deps if dep.startswith("@")]
    inner = [dep for dep in deps if not dep.startswith("@")]
    outer = depset(wheels("plots"), transitive = [depset(outer)]).to_list()
    py_test(name = name, srcs = srcs, deps = outer + if_fast(["//base:wheel"], inner))

def with_labels(name, srcs, deps = [], always = [anchored("//base:log")]):
    own = [Label(":near"), Label("//base"), "@shop//base:flags", "@//base:jit", Label("@pypi//x")]
    near = [native.package_relative_label(":near"), Label("//base:a").same_package_label("b")]
    near += [Label("//base:a").relative(":c"), "//%s:far" % Label("//base").package]
    py_library(name = name, srcs = srcs, deps = deps + always + own + near)

def with_wheel(name, srcs, deps = []):
    py_library(name = name, srcs = srcs, deps = deps + [requirement("Big-Arrays")])

def fixture(name, also_for = [], **kwargs):
    visibility = [anchored("//base:__subpackages__")] + also_for
    py_library(name = name, testonly = True, visibility = visibility, imports = [".."], **kwargs)

def public_unless_told(name, **kwargs):
    kwargs.setdefault("visibility", ["//visibility:public"])
    kwargs.setdefault("testonly", False)
    py_library(name = name, **kwargs)

def private(name, visibility = None, testonly = None, imports = None, **kwargs):
    py_binary(name = name, visibility = [], **kwargs)

def nested(**kwargs):
    wrapped(**extended(kwargs, "deps", ["//base:nested"]))

def hands_on(**kwargs):
    extension(cc_srcs = ["a.cc"], **kwargs)

def check_per_dep(name, srcs, deps):
    py_library(name = name, srcs = srcs, deps = deps)
    for dep in deps:
        py_test(name = name + dep.replace("/", "_").replace(":", "_"), srcs = srcs, deps = [dep])

def by_member(name, kind = "library", **kwargs):
    getattr(stock, kind)(name = name, **kwargs)

kit = struct(nested = nested, check = stock.test)

def extension(name, cc_srcs, cc_deps = [], py_srcs = [], py_deps = [], make = native.cc_binary):
    make(name = name + ".so", srcs = cc_srcs, deps = cc_deps, linkshared = 1)
    py_library(name = name, srcs = py_srcs, deps = py_deps, data = [name + ".so"])
    return struct(library = name)

def behind_alias(name, srcs, deps = [], visibility = None):
    py_library(name = "_" + name, srcs = srcs, deps = deps, visibility = ["//visibility:private"])
    native.alias(name = name, actual = "_" + name, visibility = visibility)

def custom(name, srcs, deps = []):
    typed_py_library(name = name, srcs = srcs, deps = deps + ["//base:typing"])
    stamp(name = name + "_stamp", deps = [name] + deps)

def foreign_runner(src, name = None):
    name = name or src + ".check"
    native.filegroup(name = name + ".files", srcs = [src])
    py_test(name = name, srcs = ["@pypi//runner"], main = "runner.py", data = [name + ".files"])

def lint(name = "lint"):
    for rule in native.existing_rules().values():
        srcs = rule.get("srcs", ())
        if "nolint" in rule["tags"] or type(srcs) != type(()):
            continue
        files = [src for src in srcs if src.endswith(".py")]
        if files:
            py_test(
                name = "%s_%s_%s" % (rule["name"], rule["kind"], name),
                srcs = ["@shop//base:linter"],
                main = "@shop//base:linter.py",
                data = files,
            )
