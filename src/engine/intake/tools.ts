import * as z from "zod";
import type { ToolResult, ToolSpec } from "../../core/agent.ts";
import type { Locality } from "../../core/clock.ts";
import type { Conversation } from "../../core/conversation.ts";
import { Refusal, unknownWord } from "../../core/errors.ts";
import type { Tool } from "../../core/feature.ts";
import { validate } from "../../core/validation.ts";
import type { Base } from "../base.ts";
import { Context } from "../checks/context.ts";
import type { Intake } from "./intake.ts";

/** The tools that features give to agents. */
export class Tools {
  readonly #base: Base;
  readonly #intake: Intake;
  readonly #tools: Map<string, Tool>;

  constructor(base: Base, intake: Intake) {
    this.#base = base;
    this.#intake = intake;
    this.#tools = new Map(base.features.flatMap(({ tools = [] }) => tools.map((tool) => [tool.name, tool] as const)));
  }

  /** Every token of a schema is paid for in every request, so what only validation needs is left out. */
  list(): ToolSpec[] {
    const context = new Context(this.#base, {}, this.#base.clock.now());
    const offered = [...this.#tools.values()].filter((tool) => tool.offered?.(context) ?? true);
    return offered.map(({ name, description, input }) => {
      const { $schema, ...inputSchema } = z.toJSONSchema(input, {
        io: "input",
        override: ({ jsonSchema }) => {
          for (const keyword of [
            "additionalProperties",
            "minLength",
            "maxLength",
            "minimum",
            "maximum",
            "minItems",
            "maxItems",
          ]) {
            delete jsonSchema[keyword];
          }
        },
      });
      return { name, description, inputSchema };
    });
  }

  /** A refusal comes back as an error result, in words that the model can act on. */
  async call(id: string, name: string, input: unknown, locality: Locality = {}): Promise<ToolResult> {
    try {
      return { text: await this.#run(id, name, input, locality), isError: false };
    } catch (error) {
      if (error instanceof Refusal) return { text: error.message, isError: true };
      throw error;
    }
  }

  async #run(id: string, name: string, given: unknown, locality: Locality): Promise<string> {
    const { conversations } = this.#base.store;
    const tool = this.#tools.get(name);
    if (!tool) throw new Refusal(unknownWord("tool", name, [...this.#tools.keys()]));
    const conversation = conversations.get(id);
    if (!conversation) throw new Refusal("Tactful does not know this conversation. Carry on without this tool.");
    const input = validate(tool.input, given ?? {});
    const { project, thread, turn } = conversation;
    const parent = {
      origin: turn?.origin === "nudge" ? "nudge" : "agent",
      project,
      conversation: id,
      thread,
      turn: turn?.id,
    } as const;

    const text = await this.#intake.run(parent, (context) =>
      tool.run(context as Context & { conversation: Conversation }, input, locality),
    );
    const current = conversations.get(id);
    if (tool.asksPerson?.(input) && current?.turn)
      conversations.put({ ...current, turn: { ...current.turn, asked: true } });
    return text;
  }
}
