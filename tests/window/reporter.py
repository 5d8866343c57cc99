"""A stand-in game: a blue window with a red square, which prints each event that it gets as JSON."""

import argparse
import json
import os
import sys
import tkinter

parser = argparse.ArgumentParser()
parser.add_argument("--title", default="Reporter")
parser.add_argument("--geometry", default="320x240+70+50")
parser.add_argument("--blank", action="store_true")
parser.add_argument("--prize", help="text that a click reveals")
options = parser.parse_args()

root = tkinter.Tk()
root.title(options.title)
root.geometry(options.geometry)
canvas = tkinter.Canvas(root, background="#000000" if options.blank else "#0000ff", highlightthickness=0)
canvas.pack(fill="both", expand=True)
if not options.blank:
    canvas.create_rectangle(200, 100, 212, 112, fill="#ff0000", width=0)


def report(kind, **facts):
    print(json.dumps({"kind": kind, **facts}), flush=True)


def on_key(event):
    report("key_down", key=event.keysym, text=event.char, time=event.time)
    if event.keysym == "F9":
        raise ValueError("the shop is empty")  # Tk prints the traceback and goes on.
    if event.keysym == "F10":
        print("goodbye", end="", file=sys.stderr, flush=True)
        os._exit(7)


for kind, pattern in {"down": "<ButtonPress>", "up": "<ButtonRelease>", "move": "<Motion>"}.items():
    root.bind(
        pattern, lambda e, kind=kind: report(kind, at=[e.x, e.y], button=e.num, state=e.state, time=e.time)
    )
if options.prize:
    font = ("Helvetica", -34)
    canvas.bind(
        "<ButtonRelease>", lambda _: canvas.create_text(160, 50, text=options.prize, fill="white", font=font)
    )
root.bind("<KeyPress>", on_key)
root.bind("<KeyRelease>", lambda event: report("key_up", key=event.keysym, time=event.time))
root.wait_visibility()
root.update()
report("ready", env=dict(os.environ) if "REPORT_ENV" in os.environ else None, cwd=os.getcwd())  # noqa: PTH109
root.mainloop()
