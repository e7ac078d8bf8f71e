// Writes src/protocol.ts from the protocol's schema.
import { readFileSync, writeFileSync } from "node:fs";
import { compile } from "json-schema-to-typescript";

const protocol = JSON.parse(readFileSync("../../schemas/protocol.schema.json", "utf8"));

/** An interface with one property for each method. */
function byMethod(methods, part) {
  const properties = Object.fromEntries(Object.entries(methods).map(([name, types]) => [name, types[part]]));
  return { type: "object", properties, required: Object.keys(properties) };
}

const definitions = {
  ...protocol.definitions,
  Params: byMethod(protocol.requests, "params"),
  Results: byMethod(protocol.requests, "result"),
  Notifications: byMethod(protocol.notifications, "params"),
};
const options = {
  additionalProperties: false,
  unreachableDefinitions: true,
  bannerComment: "// Generated from schemas/protocol.schema.json by generate.mjs.",
};
writeFileSync("src/protocol.ts", await compile({ type: "object", definitions }, "Protocol", options));
