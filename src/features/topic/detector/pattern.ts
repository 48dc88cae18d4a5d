/**
 * A case-insensitive regular expression that may be laid out over several lines.
 * Line breaks and the indentation after them are dropped, and each interpolated piece is a group of its own.
 */
export function pattern(source: TemplateStringsArray, ...pieces: RegExp[]): RegExp {
  const text = String.raw(source, ...pieces.map((piece) => `(?:${piece.source})`));
  return new RegExp(text.replace(/\n\s*/g, ""), "i");
}

/** Acknowledgements and connectives that may stand before what a sentence really says. */
export const FILLER = pattern`(?:(?:ok(?:ay)?|alright|all right|right|great|good|nice|cool|perfect|awesome|thanks|thank you
  |so|now|and|well|oh|also|anyway|actually|next|then|hey|lgtm|looks good|done|btw|by the way)\b[\s,.!:;—–-]{1,4}){0,4}`;

/** The ways to ask for something before naming it. */
export const ASKING = pattern`(?:(?:please|just|now|also|let'?s|let us|let me|go ahead and|time to|help me
  |(?:can|could|would|will|shall|should) (?:you|we|i)|(?:i|we)(?: want| need| would like|'d like)(?: you)? to
  |(?:we|you) (?:should|can|could)) ){0,4}`;

export const TASK_VERB = pattern`(?:add|create|write|build|implement|make|set ?up|design|draft|generate|refactor|migrate
  |convert|upgrade|fix|debug|investigate|review|explain|update|change|remove|rename|plan|find|help|tell|show|give|suggest
  |recommend|translate|configure|deploy|optimi[sz]e|summari[sz]e|analy[sz]e|look)\b`;

export const QUESTION_WORD = pattern`(?:what|how|why|where|when|which|who)\b`;
