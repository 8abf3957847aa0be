"""Test support: editors that run in background threads, and an HTTP client for them."""

import json
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from itertools import count
from threading import Thread
from urllib.parse import urlsplit

import cpfill

# An open 3x3 has the fills BAT ORE WED and COT ARE BED, and their transposes.
WORDS = {"BAT": 60, "ORE": 50, "WED": 50, "BOW": 70, "ARE": 50, "TED": 40, "COT": 90, "CAB": 80}
WORDS |= {"BED": 65, "ZAP": 99}


class EditorClient:
    def __init__(self, editor):
        self.address, self._serials = editor.address, count(1)
        self.host, self.prefix = urlsplit(editor.address)[1:3]

    def send_request(self, path, body=None, headers=()):
        with closing(HTTPConnection(self.host, timeout=60)) as connection:
            connection.request("GET" if body is None else "POST", path, body, dict(headers))
            response = connection.getresponse()
            return response.status, response.read()

    def get_view(self, after=-1):
        return json.loads(self.send_request(f"{self.prefix}api/view?after={after}")[1])

    def post(self, action, **fields):
        body = json.dumps({"document": self.get_view()["document"], **fields})
        return json.loads(self.send_request(f"{self.prefix}api/{action}", body)[1])

    def send_edit(self, type, **fields):
        edit = {
            "type": type,
            "serial": next(self._serials),
            "document": self.get_view()["document"],
        }
        return self.post("edits", tab=str(id(self)), edits=[edit | fields])

    def get_analysis(self, slot, **word_filter):
        body = json.dumps({"tab": "t", "slot": slot, "limit": 50, **word_filter})
        return list(
            map(json.loads, self.send_request(f"{self.prefix}api/analysis", body)[1].splitlines())
        )

    def wait_until_idle(self):
        view = self.get_view()
        while view["job"]:
            view = self.get_view(view["serial"])
        return view

    def get_cells(self):
        return "".join(self.get_view()["puzzle"]["cells"])


class EditorFactory(ExitStack):
    """Calling it starts an editor and returns its client. Closing it stops all its editors."""

    def __call__(self, path=None, words=WORDS, **options):
        words = cpfill.WordList.of(words) if isinstance(words, dict) else words
        editor = cpfill.Editor(path, words, **options)
        thread = Thread(target=editor.run)
        thread.start()
        self.callback(thread.join)
        self.callback(editor.stop)
        return EditorClient(editor)
