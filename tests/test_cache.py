"""A cached table's key covers every data file that the table is computed from."""

import json
import os
import subprocess
import sys

PROGRAM = """if True:
    import json, sys
    from cpfill import cache
    keyed, opened = {}, {}

    def record_files(name, sources, make):
        keyed[name], opened[name] = list(map(str, sources)), []
        sys.addaudithook(lambda event, args: event == "open" and opened[name].append(str(args[0])))
        table = make()
        name = None  # the hook cannot be removed, so it records to a list that is discarded
        return table

    cache.load_or_build_table = record_files
    opened[None] = []
    from cpfill.formats.wordlists.builtin import builtin_words
    from cpfill.puzzle import lemmas
    builtin_words()
    lemmas.get_roots("CATS")
    del opened[None]
    print(json.dumps([keyed, opened]))
"""


def test_each_table_is_keyed_on_every_data_file_that_it_reads():
    env = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    keyed, opened = json.loads(subprocess.check_output([sys.executable, "-c", PROGRAM], env=env))
    assert keyed.keys() == {"words", "lemmas"}
    for name, paths in opened.items():
        data_files = {path for path in paths if not path.endswith((".py", ".pyc"))}
        assert data_files
        assert data_files <= set(keyed[name])
