"""Keeps Python busy in its interpreter and in its C modules: busy.py ROUNDS"""
import json
import re
import sys


def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


for _ in range(int(sys.argv[1])):
    rows = [{"id": i, "name": f"row {i * 7919 % 1000}", "tags": [[i], [str(i)]]} for i in range(500)]
    rows = sorted(json.loads(json.dumps(rows)), key=lambda row: row["name"])
    re.sub(r"\d+", lambda match: str(int(match[0]) + 1), repr(rows))
    fibonacci(20)
