import { deepEqual, equal } from "node:assert/strict";
import { run } from "../../../lib/runner/mod.ts";
import { providerServer, rowsIn } from "../../runner/support.ts";
import { folder, realData, withRealData } from "../../support.ts";

// The counts are those of the data's SOURCES.md: 25 conversations, 363 answers, 144 tool calls.
Deno.test(
  "tau-bench replays alike from a line per call and a line per conversation",
  withRealData,
  async () => {
    const path = realData("traces", "tau-bench", "gpt-4o-airline.tasks0-24.trial0.json");
    const talks = JSON.parse(await Deno.readTextFile(path)).map(({ traj }) => traj);
    const perCall = talks.flatMap((talk) =>
      talk.flatMap((message, at) =>
        message.role === "assistant"
          ? { request: { messages: talk.slice(0, at) }, response: { choices: [{ message }] } }
          : []
      )
    );
    const tables = [];
    for (const lines of [talks.map((messages) => ({ messages })), perCall]) {
      await using server = providerServer();
      await using place = await folder({
        "log.jsonl": lines.map((line) => JSON.stringify(line)).join("\n"),
      });
      const { file, denominators } = await run({
        calls: place.path("log.jsonl"),
        systems: { old: { recorded: true }, one: server.model("vllm/one") },
        checks: { any: { type: "pattern", value: "." } },
      }, { out: place.path("out"), evidence: true });
      deepEqual([denominators.cases, server.requests.length], [25, 363]);
      const rows = rowsIn(file);
      const calls = rows.filter(({ system }) => system === "old")
        .flatMap(({ transcript }) => JSON.parse(transcript)).flatMap(({ tool_calls = [] }) =>
          tool_calls
        );
      equal(calls.length, 144);
      tables.push(
        rows.map((row) => [row.case_id, row.family, row.system, row.score, row.transcript]),
      );
    }
    deepEqual(tables[0], tables[1]);
  },
);
