"""What `wormsight` offers at run time is what an editor sees."""

import ast
from pathlib import Path

import wormsight


def test_editors_see_every_public_name_as_what_it_is():
    module = ast.parse(Path(wormsight.__file__).read_text(encoding="utf-8"))
    (for_editors,) = (statement for statement in module.body if isinstance(statement, ast.If))
    imported = [a for s in for_editors.body if isinstance(s, ast.ImportFrom) for a in s.names]
    assert all(alias.asname for alias in imported)  # without `as`, an import is private
    seen = {}
    exec(compile(ast.Module(for_editors.body, []), "<typed>", "exec"), seen)
    public = {name: value for name, value in seen.items() if not name.startswith("_")}
    assert public == {name: getattr(wormsight, name) for name in wormsight.__all__}
    assert Path(wormsight.__file__).with_name("py.typed").is_file()
