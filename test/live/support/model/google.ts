import { type Answer, type Json, type Message, textOf, type Wire } from "./wire.ts";

function readPart(role: string, { functionCall, functionResponse, text = "" }: Json): Message {
  if (functionResponse) return { role: "tool", text: Object.values(functionResponse.response).map(textOf).join("\n") };
  if (functionCall) return { role: "assistant", text: `${functionCall.name} ${JSON.stringify(functionCall.args)}` };
  return { role: role === "model" ? "assistant" : "user", text };
}

function chunk(answer: Answer, text: string, last: boolean) {
  const part = answer.call ? { functionCall: { name: answer.call.name, args: answer.call.input } } : { text };
  return {
    candidates: [{ content: { role: "model", parts: [part] }, ...(last && { finishReason: "STOP" }) }],
    usageMetadata: {
      promptTokenCount: answer.inputTokens,
      candidatesTokenCount: 5,
      totalTokenCount: answer.inputTokens + 5,
    },
  };
}

export const google: Wire = {
  serves: (path) => /generateContent$/i.test(path),
  read: (body) => ({
    system: textOf(body.systemInstruction?.parts),
    messages: body.contents.flatMap(({ role, parts }: Json) => parts.map((part: Json) => readPart(role, part))),
    tools: (body.tools ?? []).flatMap((tool: Json) => tool.functionDeclarations ?? []).map((tool: Json) => tool.name),
  }),
  whole: (answer) => chunk(answer, answer.pieces.join(""), true),
  stream: (answer) =>
    (answer.call ? [""] : answer.pieces).map((text, index, all) => ({
      data: chunk(answer, text, index === all.length - 1),
      paced: true,
    })),
};
