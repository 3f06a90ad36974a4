import { deepEqual, equal, ok } from "node:assert/strict";
import { createHash } from "node:crypto";
import { parseHTML } from "linkedom";
import { reportServer } from "../../lib/mod.ts";
import { folder, has, parity, refuses, repeat } from "../support.ts";
import { dataOf, reportPage, withData } from "./support.ts";

const page = reportPage(1, undefined, { title: "First" });
const client = (root, access) => {
  const server = reportServer(root, access);
  return (path, init) => server.fetch(new Request(`http://localhost:8000${path}`, init));
};
const documentOf = async (response) => parseHTML(await response.text()).document;
const titles = async (response) =>
  [...(await documentOf(response)).querySelectorAll("h2 a")].map((a) => a.textContent);

Deno.test("the index lists reports, newest first, and its links open them", async () => {
  const title = "</script><b>x</b>";
  const newer = reportPage(2, undefined, { title });
  await using dir = await folder({ "a.html": page, "team é/50% #1.html": newer });
  const get = client(dir.root);
  deepEqual(await titles(await get("/")), [title, "First"]);
  for (const path of ["/", "/history"]) {
    const document = await documentOf(await get(path));
    ok(![...document.querySelectorAll("b")].some((b) => b.textContent === "x"));
    const link = document.querySelector("a[href^='/reports']").getAttribute("href");
    const served = await (await get(link)).text();
    deepEqual(dataOf(served), dataOf(newer));
    equal(parseHTML(served).document.querySelector("aside a").getAttribute("href"), "/");
  }
});

Deno.test("the index follows the folder as it changes, twenty to a page", async () => {
  await using dir = await folder();
  const get = client(dir.root);
  for (const path of ["/", "/history"]) has(await (await get(path)).text(), "parity report");
  await Promise.all(repeat(21, page).map((page, i) => dir.write(`${i}.html`, page)));
  equal((await titles(await get("/?page=2"))).length, 1);
  await Deno.remove(dir.path("0.html"));
  equal((await get("/?page=2")).status, 404);
});

Deno.test("a report's JSON is the one in its page", async () => {
  await using dir = await folder({ "a.html": page });
  const response = await client(dir.root)("/reports/a.json");
  has(response.headers.get("content-type"), "application/json");
  deepEqual(await response.json(), dataOf(page));
});

Deno.test("it serves nothing but reports", async () => {
  await using dir = await folder({
    "outside.html": page,
    "served/a.html": page,
    "served/trials.csv": "secret",
    "served/notes.json": '"secret"',
    "served/other.html": "<p>secret</p>",
    "served/.hidden/b.html": page,
    "served/cut.html": page.slice(0, page.indexOf("parity-report") + 200),
    "served/odd.html": withData(page, { ...dataOf(page), answer: { title: "secret" } }),
  });
  await Deno.symlink(dir.path("outside.html"), dir.path("served/link.html"));
  await Deno.symlink(dir.root, dir.path("served/up"));
  const get = client(dir.path("served"));
  deepEqual(await titles(await get("/")), ["First"]);
  const names = [
    ...["trials.csv", "notes.json", "other.html", "other.json", "cut.html", "odd.html", "a"],
    ...[".hidden/b.html", "link.html", "up/outside.html", "..%2Foutside.html", "%zz.html", ""],
  ];
  for (const path of names.flatMap((name) => [`/reports/${name}`, `/${name || "a.html"}`])) {
    const response = await get(path);
    equal(response.status, 404, path);
    ok(!(await response.text()).includes("secret"));
  }
});

Deno.test("it is read-only", async () => {
  await using dir = await folder({ "a.html": page });
  for (const method of ["POST", "PUT", "DELETE"]) {
    equal((await client(dir.root)("/reports/a.html", { method })).status, 405);
  }
  equal((await client(dir.root)("/reports/a.html", { method: "HEAD" })).status, 200);
});

Deno.test("it answers only to its own host names", async () => {
  await using dir = await folder();
  const status = async (host, access) =>
    (await client(dir.root, access)("/?token=t", { headers: { host } })).status;
  for (const host of ["localhost:8000", "127.0.0.1", "[::1]:8000"]) equal(await status(host), 200);
  for (const host of ["other.example", "localhost.example", "127.0.0.1.example", "192.0.2.1"]) {
    equal(await status(host), 403, host);
  }
  equal(await status("192.0.2.1:8000", { host: "0.0.0.0", token: "t" }), 200);
  equal(await status("other.example", { host: "0.0.0.0", token: "t" }), 403);
});

Deno.test("the policy allows a report's own script, and no script elsewhere", async () => {
  await using dir = await folder({ "a.html": page });
  const headersOf = async (path) => (await client(dir.root)(path)).headers;
  const script = [...parseHTML(page).document.querySelectorAll("script")].at(-1).textContent;
  const hash = createHash("sha256").update(script).digest("base64");
  has(
    (await headersOf("/reports/a.html")).get("content-security-policy"),
    `script-src 'sha256-${hash}';`,
  );
  for (const path of ["/", "/history", "/history?page=9", "/reports/a.json", "/missing"]) {
    const headers = await headersOf(path);
    has(headers.get("content-security-policy"), "default-src 'none'", "frame-ancestors 'none'");
    ok(!headers.get("content-security-policy").includes("script-src"));
    deepEqual([headers.get("x-content-type-options"), headers.get("referrer-policy")], [
      "nosniff",
      "no-referrer",
    ]);
  }
});

Deno.test("sharing needs the token on every page, from the link or its cookie", async () => {
  await using dir = await folder({ "a.html": page });
  await refuses(
    () => reportServer(dir.root, { host: "0.0.0.0" }),
    "missing_option",
    "needs a token",
  );
  const get = client(dir.root, { host: "0.0.0.0", token: "right" });
  const cookie = (await get("/?token=right")).headers.get("set-cookie");
  has(cookie, "HttpOnly");
  for (const path of ["/", "/history", "/history.json", "/reports/a.html", "/reports/a.json"]) {
    for (const query of ["", "?token=", "?token=wrong"]) {
      equal((await get(path + query)).status, 401);
    }
    equal((await get(path, { headers: { cookie: cookie.split(";")[0] } })).status, 200);
  }
});

Deno.test("`parity serve` refuses what is not a folder", async () => {
  await using dir = await folder({ "a.html": page });
  const { code, err } = await parity(["serve", dir.path("a.html")]);
  equal(code, 2);
  has(err, "is not a folder");
});
