"""A stand-in for a language model's server, on this computer."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

WORDS = {"Delivery": "parcel", "Billing": "invoice", "Account": "password"}
CODEBOOK = "name,description\nDelivery,A late or lost package\nBilling,A charge\nAccount,Logging in\n"


def tickets(count):
    """Each text with its true class. No two are near copies."""
    names = list(WORDS)
    return [
        (f"{WORDS[name]} w{at} x{at * 7 % 101} y{at * 13 % 89} z{at * 3}", name)
        for at in range(count)
        for name in [names[at % 3]]
    ]


def completion(content):
    return 200, {"choices": [{"message": {"role": "assistant", "content": content}}]}


def refusal(status, message, **headers):
    return (
        status,
        {"error": {"message": message}},
        {key.replace("_", "-"): each for key, each in headers.items()},
    )


def by_keyword(text, body=None):
    name = next((name for name, word in WORDS.items() if word in text), "Something else")
    return completion(json.dumps({"label": name}))


class ChatServer:
    """`answer` takes the text and the request's body. It gives a status, a body and perhaps headers."""

    def __init__(self):
        self.answer, self.bodies, self.headers, self.paths = by_keyword, [], [], []
        served = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                served.headers.append({key.lower(): value for key, value in self.headers.items()})
                served.paths.append(self.path)
                served.bodies.append(body)
                status, reply, *more = served.answer(body["messages"][-1]["content"], body)
                content = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
                self.send_response(status)
                for key, value in {"Content-Type": "application/json", **(more[0] if more else {})}.items():
                    self.send_header(key, value)
                self.send_header("Content-Length", str(len(content)))
                self.end_headers()
                self.wfile.write(content)

            def log_message(self, *_):
                pass

        self.http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.host = f"127.0.0.1:{self.http.server_port}"
        self.address = f"http://{self.host}/v1"

    @property
    def texts(self):
        return [body["messages"][-1]["content"] for body in self.bodies]

    @contextlib.contextmanager
    def running(self):
        threading.Thread(target=self.http.serve_forever, args=(0.02,), daemon=True).start()
        with self.http:
            yield self
            self.http.shutdown()


def by_length(text, body):
    """For any classes: one that the schema allows, or now and then none."""
    label = body["response_format"]["json_schema"]["schema"]["properties"]["label"]
    names = label.get("items", label)["enum"]
    name = names[len(text) % len(names)]
    return completion(
        json.dumps({"label": [name] if "items" in label else name}) if len(text) % 7 else "Pass"
    )
