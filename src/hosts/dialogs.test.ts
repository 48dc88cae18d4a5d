import { expect, test } from "vitest";
import { choicesIn, isAllowed } from "./dialogs.ts";

const asking = (labels, multiple = false) => ({
  text: "Which?",
  options: labels.map((label) => ({ label })),
  multiple,
});
const database = asking(["Postgres", "SQLite", "Yes, both"]);
const threads = asking(["2", "4", "8"]);

test.each([
  ["2", [database], [["SQLite"]]],
  [" sqlite ", [database], [["SQLite"]]],
  ["yes, both", [database], [["Yes, both"]]],
  ["7", [database], [["7"]]],
  ["0", [database], [["0"]]],
  ["Postgres, but only a | b", [database], [["Postgres, but only a | b"]]],
  ["4", [threads], [["4"]]],
  ["2", [asking(["1", "2"])], [["2"]]],
  ["#2", [threads], [["4"]]],
  ["1 2", [{ ...database, multiple: true }], [["Postgres", "SQLite"]]],
  ["sqlite, 1, 1", [{ ...database, multiple: true }], [["SQLite", "Postgres"]]],
  ["1 | as many as fit", [database, threads], [["Postgres"], ["as many as fit"]]],
  ["1\r\n8\r\n", [database, threads], [["Postgres"], ["8"]]],
])("the answer %j is read", (words, questions, expected) => {
  expect(choicesIn({ words }, questions)).toEqual(expected);
});

test("an answer that does not fit is refused, with the reason", () => {
  expect(() => choicesIn({ words: "1, 2" }, [database])).toThrow("only one option");
  expect(() => choicesIn({ words: "1" }, [database, threads])).toThrow("2 questions");
  expect(() => choicesIn({ allow: true }, [database])).toThrow("takes words");
  expect(() => choicesIn({ words: "2" }, [threads])).toThrow('say "#1" for 2, or "#2" for 4');
  expect(() => isAllowed({ words: "yes" })).toThrow("allow or deny");
});
