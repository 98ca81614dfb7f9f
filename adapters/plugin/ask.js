// Written by `zeref connect`. It passes events to `zeref hook`, and does nothing where Zeref is not installed.
import { execFile } from "node:child_process";

const HOOK = {hook};

// Resolves to { context }, { deny } or {}. It never rejects, because that would fail the user's call.
function ask(event, cwd, session, fields, timeout = 10000) {
  return new Promise((resolve) => {
    const child = execFile(HOOK[0], HOOK.slice(1), { cwd, timeout, windowsHide: true }, (_error, reply) => {
      try {
        resolve(JSON.parse(reply));
      } catch {
        resolve({});
      }
    });
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify({ hook_event_name: event, cwd, session_id: session, ...fields }));
  }).catch(() => ({}));
}
