"""Stand-ins for dbt and the project's macros, so that sqlfluff reads each model's own SQL without a database."""

import re as _re
from pathlib import Path as _Path

from jinja2 import ChainableUndefined as _Undefined


class _Anything(_Undefined):
    """Empty as a list, false as a condition and a plain name as text, whatever is asked of it."""

    def __call__(self, *args, **kwargs):
        return self

    def __str__(self):
        return "anything"


def _stand_in(body):
    sql = _re.sub(r"\{#.*?#\}|\{%.*?%\}|\{\{ exceptions.*?\) \}\}", "", body, flags=_re.S).strip()
    if "return(" in body:
        return _Anything()
    if _re.match(r"(select|with|insert)\b|\{\{ (literal|estimate)_rows", sql):
        text = "select 1 as stand_in"
    elif _re.match(r"\(\s*select", sql):
        text = "stand_in"
    elif _re.search(r"\bas (\w+|\{\{.*\}\}\w*)$", sql):
        text = ", 1 as stand_in" if sql.startswith(",") else "1 as stand_in"
    else:
        text = "stand_in()"
    return lambda *args, **kwargs: text


for _file in (_Path(__file__).resolve().parents[2] / "macros").rglob("*.sql"):
    for _name, _body in _re.findall(r"\{% macro (\w+)\(.*?%\}(.*?)\{%-? endmacro", _file.read_text(), _re.S):
        globals()[_name] = _stand_in(_body)

adapter = execute = flags = fromjson = invocation_args_dict = local_md5 = _Anything()
invocation_id = modules = project_name = run_started_at = selected_resources = target = tojson = _Anything()
