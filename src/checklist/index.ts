export { type ChecklistChange, diffCheckboxes, type Flip } from "./diff.ts";
export { checklistBlocks, parseTaskItems, parseTasks, type Task, type TaskItem } from "./parse.ts";
