import { describe, expect, it } from "vitest";
import { parseWhen, splitWhen } from "./index.ts";
import { cases, NEW_YORK, NOW, onClock, reading } from "./when.test-support.ts";

const READ = {
  "a length of time": `
    30m Stand up => 01-01 06:48 | Stand up
    1h30m Tea => 01-01 07:48 | Tea
    1h 30m Tea => 01-01 07:48 | Tea
    90s Tea => 01-01 06:19:30 | Tea
    1.5h Tea => 01-01 07:48 | Tea
    in 2 hours Tea => 01-01 08:18 | Tea
    in 2h and 30m Tea => 01-01 08:48 | Tea
    in 2 hours, 30 minutes Tea => 01-01 08:48 | Tea
    in 1 day, 2 hours and 5 minutes Tea => 01-02 08:23 | Tea
    in an hour Tea => 01-01 07:18 | Tea
    in half an hour Tea => 01-01 06:48 | Tea
    in an hour and a half Tea => 01-01 07:48 | Tea
    in two and a half hours Tea => 01-01 08:48 | Tea
    in a quarter of an hour Tea => 01-01 06:33 | Tea
    in twenty-five minutes Tea => 01-01 06:43 | Tea
    in sixteen minutes Tea => 01-01 06:34 | Tea
    in ten mins Tea => 01-01 06:28 | Tea
    5 min from now Tea => 01-01 06:23 | Tea
    in 1 second Tea => 01-01 06:18:01 | Tea
    in a week Tea => 01-08 06:18 | Tea
    in 3 months Renew => 04-01 06:18 | Renew
    10y Renew => 2037-01-01 06:18 | Renew
    in 2 days at 9am Call => 01-03 09:00 | Call
    at 9am in 2 days Call => 01-03 09:00 | Call
    in 2 weeks on friday Call => 01-15 09:00 | Call
    me in 10m to stretch => 01-01 06:28 | stretch`,
  "a time of day": `
    at 3pm Call the bank => 01-01 15:00 | Call the bank
    AT 3 P.M. Call => 01-01 15:00 | Call
    3:30pm Call => 01-01 15:30 | Call
    3.30pm Call => 01-01 15:30 | Call
    15:30 Call => 01-01 15:30 | Call
    at 15:30:20 Call => 01-01 15:30:20 | Call
    at 1530 Call => 01-01 15:30 | Call
    at 15h30 Call => 01-01 15:30 | Call
    @3pm Call => 01-01 15:00 | Call
    at 03:30 Call => 01-02 03:30 | Call
    at 9 Call => 01-01 09:00 | Call
    at 12 Call => 01-01 12:00 | Call
    at 6am Call => 01-02 06:00 | Call
    at 12am Call => 01-02 00:00 | Call
    at noon Eat => 01-01 12:00 | Eat
    12 noon Eat => 01-01 12:00 | Eat
    at midnight Sleep => 01-02 00:00 | Sleep
    tonight at midnight Sleep => 01-02 00:00 | Sleep
    at nine thirty Call => 01-01 09:30 | Call
    at 9 o'clock Call => 01-01 09:00 | Call
    at half past 9 Call => 01-01 09:30 | Call
    quarter to 3pm Call => 01-01 14:45 | Call
    at 8 in the evening Call => 01-01 20:00 | Call
    at 3 this afternoon Call => 01-01 15:00 | Call
    at 11 at night Call => 01-01 23:00 | Call
    tonight at 8 Call => 01-01 20:00 | Call
    tonight at 1 Call => 01-02 01:00 | Call
    this evening Call => 01-01 18:00 | Call
    at 3pm, call Sam => 01-01 15:00 | call Sam
    at 3pm - call Sam => 01-01 15:00 | call Sam`,
  "a day": `
    tomorrow 9:00 Review 3 branches => 01-02 09:00 | Review 3 branches
    tomorrow Call => 01-02 09:00 | Call
    tomorrow 10 am Call => 01-02 10:00 | Call
    tomorrow morning at 7 Run => 01-02 07:00 | Run
    tomorrow afternoon Call => 01-02 15:00 | Call
    at 3pm tomorrow Call => 01-02 15:00 | Call
    the day after tomorrow at noon Call => 01-03 12:00 | Call
    friday at 5pm Ship => 01-01 17:00 | Ship
    friday at 5am Ship => 01-08 05:00 | Ship
    next friday at 5pm Ship => 01-08 17:00 | Ship
    next monday Ship => 01-04 09:00 | Ship
    tuesday next week at 10 Ship => 01-05 10:00 | Ship
    next week Ship => 01-08 09:00 | Ship
    sat 10:00 Swim => 01-02 10:00 | Swim
    on sun Rest => 01-03 09:00 | Rest
    at 3pm on sat Swim => 01-02 15:00 | Swim
    at 3pm sun call mum => 01-03 15:00 | call mum
    at 3pm thu dentist => 01-07 15:00 | dentist
    9am 20 jan Renew => 01-20 09:00 | Renew
    March 20 9:00 Renew => 03-20 09:00 | Renew
    Mar 20th, 2028 at 9am Renew => 2028-03-20 09:00 | Renew
    on the 5th of May Renew => 05-05 09:00 | Renew
    Mon, Jan 4 at 10 Renew => 01-04 10:00 | Renew
    feb 29 Leap => 2028-02-29 09:00 | Leap
    on the 15th pay rent => 01-15 09:00 | pay rent
    on the 3rd of next month pay => 02-03 09:00 | pay
    end of the month Invoice => 01-31 09:00 | Invoice
    2027-03-04 14:00 Renew => 03-04 14:00 | Renew
    2027-03-04T05:00 Renew => 03-04 05:00 | Renew`,
  "a zone": `
    3pm Europe/Berlin Call => 01-01 09:00 | Call
    at 3pm in europe/berlin Call => 01-01 09:00 | Call
    15:00 UTC Call => 01-01 10:00 | Call
    15:00 UTC+2 Call => 01-01 08:00 | Call
    18:00 +05:30 Call => 01-01 07:30 | Call
    3pm PST Call => 01-01 18:00 | Call
    July 1 3pm PST Call => 07-01 18:00 | Call
    3pm PT call Sam => 01-01 18:00 | call Sam
    3pm (CET) Call => 01-01 09:00 | Call
    3pm London time Call => 01-01 10:00 | Call
    3pm Los Angeles time Call => 01-01 18:00 | Call
    tomorrow 9:00 Asia/Tokyo Call => 01-01 19:00 | Call
    March 20 9:00 Europe/Berlin Call => 03-20 04:00 | Call
    2027-03-04T12:00:00Z Call => 03-04 07:00 | Call
    2027-03-04T12:00:00.000-08:00 Call => 03-04 15:00 | Call
    every day at 15:00 Europe/Berlin Call => 01-01 09:00 | Call | every day at 15:00 Europe/Berlin`,
  "a repeat": `
    every 2h Drink water => 01-01 08:18 | Drink water | every 2h
    every hour Stretch => 01-01 07:18 | Stretch | every 1h
    every half hour Stretch => 01-01 06:48 | Stretch | every 30m
    every 1h and 30m Stretch => 01-01 07:48 | Stretch | every 1h30m
    every 2h at 9:00 Stretch => 01-01 09:00 | Stretch | every 2h
    every 2h starting at 9:00 Stretch => 01-01 09:00 | Stretch | every 2h
    every day at 9:00 Plan => 01-01 09:00 | Plan | every day at 09:00
    at 9:00 every day stand up => 01-01 09:00 | stand up | every day at 09:00
    at 9:00 daily stand up => 01-01 09:00 | stand up | every day at 09:00
    daily Plan => 01-02 06:18 | Plan | every day at 06:18
    every day at midnight Back up => 01-02 00:00 | Back up | every day at 00:00
    every evening at 7 Walk => 01-01 19:00 | Walk | every day at 19:00
    every other day at 6am Run => 01-02 06:00 | Run | every 2 days at 06:00
    every 3 days Water => 01-04 06:18 | Water | every 3 days at 06:18
    every day at 9 starting monday Plan => 01-04 09:00 | Plan | every day at 09:00
    every weekday at 9 Plan => 01-01 09:00 | Plan | every weekday at 09:00
    weekdays at 6am Run => 01-04 06:00 | Run | every weekday at 06:00
    at 9 on weekdays Plan => 01-01 09:00 | Plan | every weekday at 09:00
    every mon-fri at 9 Plan => 01-01 09:00 | Plan | every weekday at 09:00
    every monday to friday at 9 Plan => 01-01 09:00 | Plan | every weekday at 09:00
    every day except weekends at 9 Plan => 01-01 09:00 | Plan | every weekday at 09:00
    every weekday except friday at 9 Plan => 01-04 09:00 | Plan | every Mon, Tue, Wed, Thu at 09:00
    every weekend at 10 Swim => 01-02 10:00 | Swim | every Sat, Sun at 10:00
    every monday Plan => 01-04 09:00 | Plan | every Mon at 09:00
    mondays at 10 Plan => 01-04 10:00 | Plan | every Mon at 10:00
    every week on monday at 9 planning => 01-04 09:00 | planning | every Mon at 09:00
    weekly on tue and thu at 5pm Gym => 01-05 17:00 | Gym | every Tue, Thu at 17:00
    every mon, wed, and fri at 5pm Gym => 01-01 17:00 | Gym | every Mon, Wed, Fri at 17:00
    every mon/thu Gym => 01-04 09:00 | Gym | every Mon, Thu at 09:00
    every friday afternoon Tidy => 01-01 15:00 | Tidy | every Fri at 15:00
    weekly Review => 01-08 06:18 | Review | every Fri at 06:18
    every other monday at 10 Retro => 01-04 10:00 | Retro | every 2 weeks on Mon at 10:00
    every 2 weeks on tuesday Retro => 01-05 09:00 | Retro | every 2 weeks on Tue at 09:00
    every other week Retro => 01-15 06:18 | Retro | every 2 weeks on Fri at 06:18
    every month Invoice => 02-01 06:18 | Invoice | every month on the 1st at 06:18
    every month on the 31st at 5pm Invoice => 01-31 17:00 | Invoice | every month on the 31st at 17:00
    monthly on the last day Invoice => 01-31 09:00 | Invoice | every month on the last day at 09:00
    on the 15th of every month Pay => 01-15 09:00 | Pay | every month on the 15th at 09:00
    every second tuesday of the month Patch => 01-12 09:00 | Patch | every month on the 2nd Tue at 09:00
    every month on the last friday at 4pm Demo => 01-29 16:00 | Demo | every month on the last Fri at 16:00
    every year on March 20 Renew => 03-20 09:00 | Renew | every year on 20 March at 09:00`,
  "the time after or within the text": `
    me to call the bank in 5 min => 01-01 06:23 | call the bank
    call the bank tomorrow at 3pm => 01-02 15:00 | call the bank
    call the bank 3pm => 01-01 15:00 | call the bank
    call mum on sunday => 01-03 09:00 | call mum
    stand up every weekday at 9 => 01-01 09:00 | stand up | every weekday at 09:00
    take the pills daily at 8am => 01-01 08:00 | take the pills | every day at 08:00
    call Bob at 3pm about the lease => 01-01 15:00 | call Bob about the lease
    tomorrow call the bank at 3pm => 01-02 15:00 | call the bank
    in 2 days call the bank at 3pm => 01-03 15:00 | call the bank
    every monday plan the week at 10 => 01-04 10:00 | plan the week | every Mon at 10:00
    at 9am stand up every day => 01-01 09:00 | stand up | every day at 09:00
    check in in 5 min => 01-01 06:23 | check in
    look at 3 branches tomorrow => 01-02 09:00 | look at 3 branches
    review PR 12 at 3pm => 01-01 15:00 | review PR 12
    move the 3pm meeting in 5 min => 01-01 06:23 | move the 3pm meeting
    book a room for friday in 5 min => 01-01 06:23 | book a room for friday
    daily report in 5 min => 01-01 06:23 | daily report
    weekly report every friday at 4pm => 01-01 16:00 | weekly report | every Fri at 16:00
    send the report by monday => 01-04 09:00 | send the report
    sun cream at 3pm => 01-01 15:00 | sun cream
    walk 30 minutes at 5pm => 01-01 17:00 | walk 30 minutes`,
  "a text that looks like a time": `
    20:00 get milk => 01-01 20:00 | get milk
    at 3pm sun cream => 01-01 15:00 | sun cream
    at 3pm sat nav update => 01-01 15:00 | sat nav update
    every monday sun cream => 01-04 09:00 | sun cream | every Mon at 09:00
    9am may need review => 01-01 09:00 | may need review
    at 9am march to the office => 01-01 09:00 | march to the office
    tomorrow march in the parade => 01-02 09:00 | march in the parade
    at 9am second opinion => 01-01 09:00 | second opinion
    at 9 second opinion => 01-01 09:00 | second opinion
    1h a second look => 01-01 07:18 | a second look
    at 3pm 2nd interview => 01-01 15:00 | 2nd interview
    at 3pm now is the time => 01-01 15:00 | now is the time
    at 9am noon meeting prep => 01-01 09:00 | noon meeting prep
    tomorrow 9:00 morning pages => 01-02 09:00 | morning pages
    tomorrow 9:00 weekly report => 01-02 09:00 | weekly report
    tomorrow 9:00 friday deploy prep => 01-02 09:00 | friday deploy prep
    tomorrow 9:00 10 tickets to triage => 01-02 09:00 | 10 tickets to triage
    tomorrow: 10 tickets to triage => 01-02 09:00 | 10 tickets to triage
    tomorrow 30m workout => 01-02 09:00 | 30m workout
    at 3pm friday's report => 01-01 15:00 | friday's report
    at 3pm slides for tomorrow => 01-01 15:00 | slides for tomorrow
    at 3pm say that the demo is tomorrow => 01-01 15:00 | say that the demo is tomorrow
    at 2:45pm join the call at 3pm => 01-01 14:45 | join the call at 3pm
    at 3pm est. the cost => 01-01 15:00 | est. the cost
    at 3pm 1:1 with Sam => 01-01 15:00 | 1:1 with Sam
    at 3pm march 10 miles => 01-01 15:00 | march 10 miles
    every day at 9 monday report => 01-01 09:00 | monday report | every day at 09:00
    at 3pm tea time => 01-01 15:00 | tea time
    at 3pm src/main.ts review => 01-01 15:00 | src/main.ts review
    30m 45m workout => 01-01 06:48 | 45m workout
    30m Friday deploy => 01-01 06:48 | Friday deploy
    30m 10 pushups => 01-01 06:48 | 10 pushups
    30m to do list => 01-01 06:48 | to do list
    30m daily standup => 01-01 06:48 | daily standup
    30m UTC bug => 01-01 06:48 | UTC bug
    10m check that the job runs every hour => 01-01 06:28 | check that the job runs every hour
    every 2h walk for 5 min => 01-01 08:18 | walk for 5 min | every 2h
    every 5m poll until it is green => 01-01 06:23 | poll until it is green | every 5m`,
};

const REFUSED = {
  "no time": `
    30 Tea => Did you mean "30m"?
    -5m Tea => Did you mean "5m"?
    30x Tea => Did you mean "30m"?
    1h30 Tea => Did you mean "1h30m"?
    soonish Tea => Try "30m"
    now Tea => is not a time
    in a few minutes Tea => is not a time
    may need review => is not a time
    finish the slides for tomorrow => is not a time`,
  "a time that cannot be": `
    0s Tea => too soon
    yesterday Tea => in the past
    today at 5am Tea => in the past
    March 20 2020 Tea => in the past
    11y Tea => ten years
    in 11 years Tea => ten years
    99999d Tea => ten years
    every 11y Tea => ten years
    2040-01-01 Tea => ten years
    tomorrow 25:00 Tea => not a time of day
    13pm Tea => not a time of day
    at 9:75 Tea => not a time of day
    feb 30 Tea => not a date
    2027-13-01 Tea => not a date
    every month on the 32nd Tea => not a date
    tuesday jan 4 Tea => that day is a Monday
    March 14 2:30am Tea => clocks go forward
    3pm Europe/Berlim Tea => no time zone`,
  "a time that could mean two things": `
    at 3 call => Did you mean "at 3pm"?
    at 3:30 call the bank => Did you mean "at 3:30pm"?
    tomorrow at 5 call => day or night
    every day at 7 call => day or night
    call the bank at 3 => day or night
    tomorrow 10 tickets to triage => an hour or a count
    monday 3 branches => an hour or a count
    March 20 10 tickets => an hour or a count
    every monday 9 planning => an hour or a count
    friday at midnight Ship => start of that day or its end
    every second monday Retro => could count weeks
    3pm IST Call => several zones
    3pm CT scan => "CT"
    at 3pm wed dentist => "wed"
    at 3pm 1/2 cup of sugar => "1/2"
    at 9am weekly report => "weekly"
    at 8 evening walk => "evening"
    today Tea => needs a time of day`,
  "a time of which a part would be dropped": `
    at 3pm and 5pm Call => "and 5pm"
    at 3pm or 4pm Call => "or 4pm"
    3pm to 5pm Focus => "to 5pm"
    3pm - 5pm Focus => "- 5pm"
    tomorrow 3-5pm Focus => "3-5pm"
    tomorrow 9:00-10:00 Focus => "9:00-10:00"
    from 9am to 5pm Focus => "to 5pm"
    at 3pm 4pm Call => "4pm"
    every day at 9 and 17 Pills => "and 17"
    every day at 9am, 1pm Pills => "1pm"
    monday and friday at 9 Gym => several days
    tomorrow or friday Call => "or friday"
    10 min before 3pm Leave => "before 3pm"
    2h ago Tea => "ago"
    in 2h 30 Tea => "30"
    at 9 30 Call => "30"
    at 10 minutes past 3 Call => "minutes"
    30m at 3pm Call => "at 3pm"
    tomorrow in 2h Call => "in 2h"
    tomorrow after lunch Call => "after lunch"
    tomorrow eod Report => "eod"
    at 9am in March Renew => "in March"
    3pm in Tokyo Call => "in Tokyo"
    every day at 9 until friday Pills => until you cancel it
    every 2h drink water until 5pm => until you cancel it
    every day at 9 for 10 days Pills => until you cancel it
    every day at 9 take pills for 2 weeks => until you cancel it
    every 10m 3 times Poll => until you cancel it
    every hour between 9 and 5 Stretch => until you cancel it
    every 2h on weekdays Water => "on weekdays"
    every 2h drink water on weekdays => two times
    every day next week at 9 Pills => do not fit together
    every month on monday Plan => do not fit together
    take pills twice a day => is not a time
    at 3pm call the bank tomorrow => two times
    call Bob monday about the lease at 3pm => two times
    at 9 call mum tonight => two times
    call Sam at 9 regarding the lease tomorrow => two times
    call Sam a week on friday => is not a time
    monthly on 15 Pay => "on 15"
    3pm AST Call => "AST"
    3pm Brazilian time Call => "Brazilian time"
    5 min break at 3pm => two times
    tomorrow call the bank after lunch => "after lunch"`,
};

describe.each(Object.entries(READ))("reads %s", (_, table) => {
  it.each(cases(table))("%s", (line, expected) => {
    expect(reading(line)).toBe(expected);
    expect(reading([line])).toBe(expected);
  });
});

describe.each(Object.entries(REFUSED))("refuses %s", (_, table) => {
  it.each(cases(table))("%s", (line, cause) => {
    expect(() => reading(line)).toThrow(cause);
  });
});

it.each([
  [["at 3pm", "tomorrow", "is", "the", "demo"], "01-01 15:00 | tomorrow is the demo"],
  [["tomorrow", "10 tickets at 3pm"], "01-02 09:00 | 10 tickets at 3pm"],
  [["call the bank", "in", "5", "min"], "01-01 06:23 | call the bank"],
  [["call the bank", "tomorrow at 3pm"], "01-02 15:00 | call the bank"],
  [["3pm:", "friday"], "01-01 15:00 | friday"],
  [["30m", "every day"], "01-01 06:48 | every day"],
])("takes what is quoted as all time or all text: %j", (words, expected) => {
  expect(reading(words)).toBe(expected);
});

it("refuses a quoted time that it can only half read", () => {
  expect(() => reading(["3pm or so", "call", "tomorrow"])).toThrow('"or so"');
});

it.each([
  ["03/04/2027", "en_US.UTF-8", "03-04"],
  ["03/04/2027", "en_GB.UTF-8", "04-03"],
  ["3.4.2027", "de_DE@euro", "04-03"],
  ["3/4", "en-AU", "04-03"],
  ["03/04/27", "fr_FR", "04-03"],
  ["13/04/2027", "C", "04-13"],
  ["04/13/2027", undefined, "04-13"],
])("reads %s in the locale %s", (date, locale, day) => {
  expect(reading(`${date} Renew`, { ...NEW_YORK, locale })).toBe(`${day} 09:00 | Renew`);
});

it.each([undefined, "", "C.UTF-8", "POSIX", "ja_JP.UTF-8", "xx_XX"])(
  "refuses 03/04/2027 in the locale %j",
  (locale) => {
    expect(() => reading("03/04/2027 Renew", { ...NEW_YORK, locale })).toThrow("day or the month first");
  },
);

it("goes by the speaker's offset where their zone has no name, or the wrong one", () => {
  for (const zone of [undefined, "Nowhere/Land", "Asia/Tokyo"]) {
    expect(splitWhen(["at 3pm", "Call"], NOW, { zone, utcOffset: -310 }).due).toBe(Date.UTC(2027, 0, 1, 20, 10));
  }
});

it("reads a text that is only a time, to its last word", () => {
  expect(onClock(parseWhen("3pm sun", NOW, NEW_YORK).due)).toBe("2027-01-03 15:00");
  expect(() => parseWhen("10m check the build", NOW)).toThrow('"check the build" cannot be read');
  expect(() => parseWhen("every 5m until 3pm", NOW)).toThrow('"until 3pm" cannot be read');
  expect(() => parseWhen("10m at 3pm", NOW)).toThrow("do not fit together");
});

it("refuses a huge text", () => {
  expect(() => splitWhen(["30m", ..."a ".repeat(100_000).split(" ")], NOW)).toThrow("too long");
});
