// Words about time that the grammar cannot read. Left in the text, they would be a part of the time that is dropped.

import { MONTH } from "./grammar/days.ts";
import { NUMBER_WORD } from "./grammar/parts.ts";

const MEAL = "(?:breakfast|lunch|dinner|supper|work|school|bed|dawn|dusk|sunrise|sunset)(?: ?time)?";
const ORDINAL_WORD =
  "(?:second|third|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|\\w+teen|twentie|thirtie)th|(?:twenty|thirty)[ -]\\w+)";
const PART_OF = "(?:(?:end|start|beginning|middle) of|early|mid|late)";
const SAME_TIME = "(?:same|this) time";

const opening = (...sources: string[]): RegExp => new RegExp(`^(?:${sources.join("|")})(?= |$)`);
const closing = (...sources: string[]): RegExp => new RegExp(`(?<= |^)(?:${sources.join("|")})$`);

/** After any time. */
export const UNREAD = opening(
  "ago|[ap]\\.?m(?! i\\b)|o'?clock|ish|or so|eod|eow|cob|lunchtime|bedtime|first thing|bi-?(?:weekly|monthly)",
  "(?:at |by )?(?:the )?(?:end|start|close) of (?:the )?(?:day|week|business|play)",
  `(?:at|after|before|around|by) ${MEAL}|in the (?:[ap]m|eve)|after (?:noon|\\d\\d?(?::\\d\\d| ?[ap]m)+)`,
  "(?:early|late|mid)[ -](?:morning|afternoon|evening)|(?:morning|afternoon|evening|night)s",
  `(?:in|of|during) ${MONTH}|(?:this|next|last) (?:week|weekend|month|year)|after next|on (?:day )?\\d\\d?|on the (?:(?:half )?hour|\\d\\w+)`,
  "(?:at|around|between|from) (?::?\\d\\S*|half|quarter)|(?:twice|thrice|\\w+ times) (?:a|an|per|daily|weekly)",
  "every \\S+|and a (?:half|quarter|bit)|\\d[\\d:.]*(?:[ap]m)?[-–]\\d[\\d:.]*[ap]m|\\d\\d?:\\d\\d\\S*",
  "(?:in|of) 20\\d\\d|'\\d\\d",
);

/** After a day that has no time of day. */
export const UNREAD_CLOCK = opening(
  "(?:about |approx\\w* |roughly |~ ?)\\d\\d?(?::\\d\\d| ?[ap]m)+|\\d[\\d:.]*[ap]m(?!'s)\\S+",
  `(?:half|quarter) past|(?:at )?(?:the )?${SAME_TIME}`,
);

/** After a time of day that has no day. */
export const UNREAD_DAY = opening(
  "on (?:christmas|xmas|easter|thanksgiving|halloween|new year'?s?)|(?:christmas|xmas|new year'?s) (?:day|eve)",
  `(?:at |in )?(?:the )?${PART_OF}[ -](?:${MONTH}|next \\w+|(?:the )?year)|(?:over|during) the weekend`,
  "(?:the )?(?:next|following) (?:business |working )?(?:week|work)?day|nightly|m-f|mwf",
  "in (?:a few|a couple(?: of)?|several|\\w+ (?:business|working)) (?:days|weeks|months)",
  `on \\d\\d?\\.\\d\\d?|on the ${ORDINAL_WORD}(?! (?:floor|attempt|line|row))`,
  // Misspelt
  "(?:on |next )?(?:mo|tu|we|th|fr|sa|su)[a-z]{1,7}day|(?:2|to)m+o?r+ow?",
);

/** These often begin a text too, so they count only where a task follows or the text came before. */
export const WEAK = {
  clock: opening(`breakfast|lunch|dinner|late|early|eve|week|fortnight|${NUMBER_WORD}`),
  day: opening(`${MONTH}|20\\d\\d|weekend|(?:the )?(?:\\d\\d?(?:st|nd|rd|th)|${ORDINAL_WORD})|p|eve`),
  minutes: opening(`[0-5]\\d|${NUMBER_WORD}`),
};

/** What may stand before a time that follows its text, by how that time begins. */
export const UNREAD_BEFORE: [time: RegExp, before: RegExp][] = [
  [/^next /, closing(PART_OF, "next")],
  [/^(?:every|each|daily|weekly|monthly|hourly)\b/, closing("twice|thrice|\\w+ times")],
  [/^\d/, closing(`(?:\\d\\d?(?::\\d\\d)?|${NUMBER_WORD}) (?:or|to|[-–—])`, "between \\S+ and")],
  [/^(?:business|work(?:ing)?|week) ?days/, closing(`in (?:\\d+|${NUMBER_WORD})`)],
  [/^(?:today|tomorrow|(?:on )?[a-z]+day)\b/, closing(`first thing|eod|cob|lunchtime|bedtime|${SAME_TIME}`)],
  [new RegExp(`^${MONTH} \\d`), closing("20\\d\\d")],
];

/** By how it is typed. */
export const LIKE_A_ZONE =
  /^\(?(?:[+-]\d\d?|Z|[A-Z]{1,2}[SD]T|WET|[CEW]AT|ICT|P[HK]T|WIB|[A-Z][a-z]+\/[A-Z][a-z]\w*)[,.;:)]*$/;

/** Someone's clock that is no known zone, as typed: "their time", "Bielefeld time". */
export const SOMEONES_TIME =
  /^\(?(?:his|her|their|your|server|system|\S+['’]s|\w+(?:an|ish|ese|ern|ic)|\p{Lu}\S+(?= time\W*(?: |$))(?<!\b(?:Tea|Lunch|Dinner|Bed|Break|Coffee|Nap|Screen|Family|Focus|Log|Track))) time(?![\w-]| (?:off|sheets?|tracking|zones?|with|for|on|in)\b)/u;
