import { describe, expect, it } from "vitest";
import { parseWhen, splitWhen } from "./index.ts";
import { cases, NEW_YORK, NOW, onClock, reading } from "./when.test-support.ts";

const READ = {
  "a place as the zone": `
    3pm Berlin call Sam => 01-01 09:00 | call Sam
    3pm berlin, party => 01-01 09:00 | party
    3pm (Berlin) party => 01-01 09:00 | party
    3pm Berlin tomorrow party => 01-02 09:00 | party
    call Sam at 3pm Berlin => 01-01 09:00 | call Sam
    3pm San Francisco call Sam => 01-01 18:00 | call Sam
    3pm Germany call Sam => 01-01 09:00 | call Sam
    3pm central call Sam => 01-01 16:00 | call Sam
    3pm Munich time party => 01-01 09:00 | party
    3pm India time party => 01-02 04:30 | party
    every day at 9 Tokyo call Sam => 01-01 19:00 | call Sam | every day at 09:00 Asia/Tokyo`,
  "a place or a word about time as text": `
    at 3pm remember 20 stamps => 01-01 15:00 | remember 20 stamps
    at 3pm money for Monty => 01-01 15:00 | money for Monty
    at 3pm: sundae party => 01-01 15:00 | sundae party
    at 3pm write Friday's notes => 01-01 15:00 | write Friday's notes
    at 7am wake up => 01-01 07:00 | wake up
    at 3pm canary deploy => 01-01 15:00 | canary deploy
    at 3pm Christmas shopping => 01-01 15:00 | Christmas shopping
    at 3pm central heating => 01-01 15:00 | central heating
    3pm: Berlin office party => 01-01 15:00 | Berlin office party
    tomorrow Berlin trip => 01-02 09:00 | Berlin trip
    call Tokyo at 3pm => 01-01 15:00 | call Tokyo
    at 3pm book a flight to Berlin => 01-01 15:00 | book a flight to Berlin
    at 3pm store dates in UTC => 01-01 15:00 | store dates in UTC
    at 3pm fix the UTC bug => 01-01 15:00 | fix the UTC bug
    at 4pm Tea time => 01-01 16:00 | Tea time
    at 4pm Spend time with Sam => 01-01 16:00 | Spend time with Sam
    tomorrow lunch => 01-02 09:00 | lunch
    tomorrow lunch with Sam => 01-02 09:00 | lunch with Sam
    tomorrow call Bob before 3pm => 01-02 09:00 | call Bob before 3pm
    leave early tomorrow => 01-02 09:00 | leave early
    at 3pm March report => 01-01 15:00 | March report
    at 3pm 2nd review => 01-01 15:00 | 2nd review
    at 3pm skip Friday standup => 01-01 15:00 | skip Friday standup
    merge 3 and 4 at 3pm => 01-01 15:00 | merge 3 and 4
    in 1h 20 pushups => 01-01 07:18 | 20 pushups`,
};

const REFUSED = {
  "a zone that would be dropped": `
    3pm Berlin office party => say "3pm Berlin time"
    3pm Berlin call => could be its time zone
    3pm Brazil call Sam => several zones
    3pm in New York call Sam => "in New York"
    3pm (AST) call Sam => "(AST)"
    3pm their time call Sam => "their time"
    3pm Bielefeld time call Sam => "Bielefeld time"
    3pm call Sam Berlin time => "Berlin time" looks like a time zone
    at 3pm call Sam (PST) => "(PST)" looks like a time zone
    call Sam PST 3pm => "PST" looks like a time zone`,
  "a time of day that would be dropped": `
    tomorrow 3pmPST call Bob => "3pmPST"
    tomorrow about 3pm call Bob => "about 3pm"
    tomorrow ~3pm call Bob => "~3pm"
    tomorrow ten call Bob => "ten"
    tomorrow same time call Bob => "same time"
    tomorrow call Bob after 3pm => "after 3pm"
    call Bob tomorrow lunch => "lunch"
    call Bob eod tomorrow => "eod"
    call Bob 3 or 4pm => "3 or"
    at ten to nine call Bob => "to nine"
    at 9 in the pm call Bob => "in the pm"
    in 1 hour twenty call Bob => "twenty"
    in an hour or two call Bob => "or two"
    1h after the deploy check it => "after"`,
  "a misspelt word of the time": `
    on firday at 3pm demo => misspelt "Friday"
    thurdsay at 3pm demo => misspelt "Thursday"
    at 3pm demo on Wensday => "Wensday"
    tommorw at 3pm demo => misspelt "tomorrow"
    on Janurary 20 at 3pm demo => misspelt "january"
    20 Febuary at 3pm demo => "Febuary"
    evry day at 9am pills => misspelt "every"
    evrey weekend at 9am pills => "evrey"`,
  "a day that would be dropped": `
    at 3pm on Christmas call Bob => "on Christmas"
    at 3pm end of March pay => "end of March"
    at 3pm 20th renew => "20th"
    at 3pm 20.3. renew => "20.3."
    at 3pm on the third renew => "on the third"
    at 3pm on thrusday renew => "on thrusday"
    at 3pm next business day renew => "next business day"
    at 3pm in a few days renew => "in a few days"
    call Bob in 2 business days at 3pm => "in 2"
    March 20th of 2028 renew => "of 2028"
    monday week call Bob => "week"
    call Bob at the end of next month => "end of"`,
  "a repeat that would be dropped": `
    at 9am every few days water => "every few"
    at 9am and then daily plan => "and then daily"
    at 9am M-F plan => "M-F"
    every day at 9 not weekends plan => "not weekends"
    every monday at 9 this month plan => "this month"
    take the pills 3 times daily => "3 times"`,
};

describe.each(Object.entries(READ))("reads %s", (_, table) => {
  it.each(cases(table))("%s", (line, expected) => expect(reading(line)).toBe(expected));
});

describe.each(Object.entries(REFUSED))("refuses %s", (_, table) => {
  it.each(cases(table))("%s", (line, cause) => expect(() => reading(line)).toThrow(cause));
});

it("takes a place in a time that stands by itself, as an agent's timer does", () => {
  expect(onClock(parseWhen("3pm Berlin", NOW, NEW_YORK).due)).toBe("2027-01-01 09:00");
  expect(reading(["3pm", "Berlin", "office party"])).toBe("01-01 09:00 | office party");
});

const guessIn = (line: string) => splitWhen(line.split(" "), NOW, NEW_YORK).guess;

it.each(["at 3pm Monday meeting notes", "Monday meeting notes at 3pm"])("says how it read %s", (line) => {
  expect(reading(line)).toBe("01-04 15:00 | meeting notes");
  expect(guessIn(line)).toBe('"Monday" was read as the day. To keep it in the text, say "at 3pm: Monday …".');
  expect(reading("at 3pm: Monday meeting notes")).toBe("01-01 15:00 | Monday meeting notes");
});

it("says which zone it took a place for", () => {
  expect(guessIn("3pm Sydney call Sam")).toBe('"Sydney" was read as the time zone Australia/Sydney.');
});

it.each([
  "at 3pm on Monday meeting notes",
  "at 3pm Monday call Sam",
  "Monday 3pm meeting notes",
  "Monday meeting notes",
  "call Sam at 3pm Monday",
])("has nothing to add to %s", (line) => expect(guessIn(line)).toBeUndefined());
