from tests.world import ok

KEY = "ghp" + "_" + "q7Zk2LmX9vTb4RwC8nYd3HsF6jPa1GeU5oKi"


def say(api, text, role="user", name="c"):
    return ok(api.post(f"/conversations/{name}/turns", {"role": role, "text": text}))


def summarise(api, text, through, name="c", **headers):
    body = {"text": text, "through_turn": through}
    return api.put(f"/conversations/{name}/summary", body, **headers)


def read(api, name="c"):
    return ok(api.get(f"/conversations/{name}"))


def texts(api, name="c"):
    return [turn["text"] for turn in read(api, name)["turns"]]


def search(api, query, route="/conversation-search"):
    return [found["text"] for found in ok(api.post(route, {"query": query}))["results"]]


def chat(*texts):
    """Messages: the assistant's begin with "A: ", a tool's with "T: "."""
    roles = {"A: ": "assistant", "T: ": "tool"}
    return [
        {"role": roles.get(text[:3], "user"), "content": text[3:] if text[:3] in roles else text}
        for text in texts
    ]


def learn(api, *texts, name="c", **fields):
    body = {"conversation": name, "messages": chat(*texts), **fields}
    return ok(api.post("/learn", body))["outcomes"]
