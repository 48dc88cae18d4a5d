import { type Answer, type Json, type Message, textOf, type Wire } from "./wire.ts";

function readBlock(role: string, block: Json): Message {
  if (block.type === "tool_result") return { role: "tool", text: textOf(block.content) };
  if (block.type === "tool_use") return { role: "assistant", text: `${block.name} ${JSON.stringify(block.input)}` };
  return { role: role === "assistant" ? "assistant" : "user", text: textOf(block) };
}

function message({ id, pieces, call, inputTokens }: Answer) {
  return {
    id: `msg_${id}`,
    type: "message",
    role: "assistant",
    model: "scripted",
    content: [call ? { type: "tool_use", id: `toolu_${id}`, ...call } : { type: "text", text: pieces.join("") }],
    stop_reason: call ? "tool_use" : "end_turn",
    usage: { input_tokens: inputTokens, output_tokens: 5 },
  };
}

const event = (type: string, fields: object = {}, paced = false) => ({ name: type, data: { type, ...fields }, paced });

export const anthropic: Wire = {
  serves: (path) => path.endsWith("/messages"),
  read: (body) => ({
    system: textOf(body.system),
    messages: body.messages.flatMap(({ role, content }: Json) =>
      [content].flat().map((block) => readBlock(role, block)),
    ),
    tools: (body.tools ?? []).map((tool: Json) => tool.name),
  }),
  whole: message,
  stream(answer) {
    const { content, stop_reason, ...rest } = message(answer);
    const deltas = answer.call
      ? [{ type: "input_json_delta", partial_json: JSON.stringify(answer.call.input) }]
      : answer.pieces.map((text) => ({ type: "text_delta", text }));
    return [
      event("message_start", { message: { ...rest, content: [], stop_reason: null } }),
      event("content_block_start", {
        index: 0,
        content_block: { ...content[0], ...(answer.call ? { input: {} } : { text: "" }) },
      }),
      ...deltas.map((delta) => event("content_block_delta", { index: 0, delta }, true)),
      event("content_block_stop", { index: 0 }),
      event("message_delta", { delta: { stop_reason }, usage: rest.usage }),
      event("message_stop"),
    ];
  },
};
