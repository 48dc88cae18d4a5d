import { type Answer, type Json, type Message, textOf, type Wire } from "./wire.ts";

function readItem(item: Json): Message[] {
  if (item.type?.endsWith("_call_output")) return [{ role: "tool", text: textOf(item.output) }];
  if (item.type?.endsWith("_call")) return [{ role: "assistant", text: `${item.name} ${item.arguments}` }];
  const role = item.role === "assistant" ? "assistant" : "user";
  return [item.content ?? []].flat().map((part) => ({ role, text: textOf(part) }));
}

function toolNames(tool: Json): string[] {
  if (tool.type !== "namespace") return [tool.name ?? tool.type];
  return tool.tools.map((inner: Json) => `${tool.name}.${inner.name}`);
}

function outputItem({ id, pieces, call }: Answer) {
  if (!call) {
    const content = [{ type: "output_text", text: pieces.join("") }];
    return { type: "message", id: `msg_${id}`, role: "assistant", content };
  }
  const [name, namespace] = call.name.split(".").reverse();
  return { type: "function_call", call_id: `call_${id}`, name, namespace, arguments: JSON.stringify(call.input) };
}

function response(answer: Answer) {
  const usage = { input_tokens: answer.inputTokens, output_tokens: 5, total_tokens: answer.inputTokens + 5 };
  return { id: `resp_${answer.id}`, status: "completed", output: [outputItem(answer)], usage };
}

const event = (type: string, fields: object, paced = false) => ({ name: type, data: { type, ...fields }, paced });

/** OpenAI's Responses API. */
export const responses: Wire = {
  serves: (path) => path.endsWith("/responses"),
  read: (body) => ({
    system: body.instructions ?? "",
    messages: body.input.flatMap(readItem),
    tools: (body.tools ?? []).flatMap(toolNames),
  }),
  whole: response,
  stream(answer) {
    const item = outputItem(answer);
    return [
      event("response.created", { response: { id: `resp_${answer.id}` } }),
      event("response.output_item.added", { item: answer.call ? item : { ...item, content: [] } }),
      ...answer.pieces.map((delta) => event("response.output_text.delta", { delta }, true)),
      event("response.output_item.done", { item }),
      event("response.completed", { response: response(answer) }),
    ];
  },
};
