import { createHash } from "node:crypto";
import { type AgentReport, conversationId } from "../../core/agent.ts";
import { type Conversation, SHORT_ID } from "../../core/conversation.ts";
import type { Engine } from "../../engine/engine.ts";

/** Short, easy to spell, and unlike each other, any host and any command. */
const ANIMALS =
  `alpaca badger beaver bison camel cobra condor coyote dingo dodo dolphin eagle elk falcon ferret finch fox
  gecko gibbon goose heron hippo husky ibis iguana impala jaguar kiwi koala lemur lion llama lynx magpie marmot mole
  moose newt ocelot orca osprey otter owl panda parrot pelican penguin pony puffin puma quail rabbit raven rhino robin
  salmon shark sloth squid stork swan tapir tiger toucan trout turtle walrus weasel whale wolf wombat yak zebra`.split(
    /\s+/,
  );

/** The id chooses where to start looking, so that a name seldom passes straight from one conversation to the next. */
export function freeNickname(id: string, taken: ReadonlySet<string | undefined>): string {
  const start = createHash("sha256").update(id).digest().readUInt16BE();
  for (let step = 0; ; step++) {
    const round = Math.floor(step / ANIMALS.length);
    const name = `${ANIMALS[(start + step) % ANIMALS.length]}${round > 0 ? round + 1 : ""}`;
    if (!taken.has(name)) return name;
  }
}

/** Those whose names the person may type: the live ones, and those that have ended and are still named in the inbox. */
export function namesakesIn(engine: Engine): Conversation[] {
  const named = new Set(engine.inbox().flatMap(({ conversation }) => conversation ?? []));
  return [...engine.agents.list(), ...[...named].flatMap((id) => engine.agents.get(id) ?? [])];
}

/** A conversation keeps its nickname, unless another has taken it between its end and its resume. */
export function withNickname(
  report: AgentReport,
  known: Conversation | undefined,
  others: () => Conversation[],
): AgentReport {
  const isNameAlready = report.session.length <= SHORT_ID;
  if (isNameAlready || (known?.nickname && known.endedAt === undefined)) return report;
  const taken = new Set(others().flatMap((other) => (other.id === conversationId(report) ? [] : other.nickname)));
  if (known?.nickname && !taken.has(known.nickname)) return report;
  return { ...report, details: { ...report.details, nickname: freeNickname(conversationId(report), taken) } };
}
