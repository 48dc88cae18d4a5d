import { newTopicState, observePrompt, observeReply, type TopicState } from "../src/features/topic/detector/index.ts";
import { type Figure, median, millisecondsOf } from "./figure.ts";

const SAMPLES = 300;

/** A word with digits in it would be left out, as a possible password. */
const inLetters = (number: number): string =>
  number.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz".charAt(Number(digit)));

/** Words that seldom repeat, so that the detector's memory is as full as it gets. */
function prose(seed: number, words: number): string {
  const word = (index: number): string =>
    index % 3 === 0 ? "the" : `${inLetters((seed * 7919 + index * 104_729) % 46_656)}x`;
  return `Please update ${Array.from({ length: words }, (_, index) => word(index)).join(" ")}.`;
}

function conversation(exchanges: number): TopicState {
  let state = newTopicState();
  for (let turn = 0; turn < exchanges; turn++) {
    state = observeReply(observePrompt(state, prose(2 * turn, 40)).state, prose(2 * turn + 1, 200));
  }
  return state;
}

async function perPrompt(state: TopicState, prompt: string, samples = SAMPLES): Promise<number> {
  const times: number[] = [];
  for (let sample = 0; sample < samples; sample++) times.push(await millisecondsOf(() => observePrompt(state, prompt)));
  return median(times);
}

export default async function benchmark(): Promise<Figure[]> {
  const long = conversation(2000);
  const prompt = prose(1, 40);
  const late = await perPrompt(long, prompt);
  return [
    { name: "topic: a prompt after 2,000 exchanges", unit: "ms", value: late, target: { atMost: 2 } },
    {
      name: "topic: growth with the conversation",
      unit: "ms",
      value: late,
      baseline: { name: "after 10 exchanges", value: await perPrompt(conversation(10), prompt) },
      target: { atMost: 2 },
    },
    {
      name: "topic: a 1 MB paste",
      unit: "ms",
      value: await perPrompt(long, prose(2, 210_000), 50),
      baseline: { name: "a 5 KB paste", value: await perPrompt(long, prose(2, 1050), 50) },
      target: { atMost: 2 },
    },
    { name: "topic: stored state after 2,000 exchanges", unit: "KB", value: JSON.stringify(long).length / 1024 },
  ];
}
