import { looksLikePassword, MASK, maskSecrets } from "../secrets/index.ts";

// Format 1 kept excerpts as they were written. These rewrite its records, and so name its tables and rules.

type Body = Record<string, unknown>;
type Masks = Record<string, (text: string) => string>;

/** A label was cut out of its sentence, so the words that gave a secret away may be gone. */
function maskLabel(label: string): string {
  const words = maskSecrets(`with ${label}`).split(" ").slice(1);
  return words.map((word) => (looksLikePassword(word) ? MASK : word)).join(" ");
}

function masked(body: Body, masks: Masks): Body {
  const entries = Object.entries(body).map(([key, value]) => {
    if (typeof value === "string") return [key, masks[key]?.(value) ?? value];
    return [key, value && typeof value === "object" && !Array.isArray(value) ? masked(value as Body, masks) : value];
  });
  return Object.fromEntries(entries);
}

const MASKS_BY_TABLE: Record<string, Masks> = {
  "topic.states": { label: maskLabel },
  "topic.notes": { newLabel: maskLabel, request: maskSecrets },
  agent_questions: { text: maskSecrets },
  agent_notes: { text: maskSecrets },
  agent_answers: { question: maskSecrets },
};

export const TABLES_WITH_EXCERPTS = Object.keys(MASKS_BY_TABLE);

export const maskRow = (table: string, row: Body): Body => masked(row, MASKS_BY_TABLE[table] ?? {});

export function maskNudge(nudge: Body): Body {
  const { rule, key, excerpt } = nudge;
  // The person's answer is still on its way to an agent.
  if (typeof excerpt !== "string" || String(key).startsWith("answer:")) return nudge;
  const labelled = String(rule).startsWith("topic_") ? excerpt.replace(/^.*/, maskLabel) : excerpt;
  return { ...nudge, excerpt: maskSecrets(labelled) };
}

export const maskDecision = (decision: Body): Body => masked(decision, { reason: maskSecrets });
