/** "3 of 4 (75%)" */
export function share<Row>(rows: Row[], holds: (row: Row) => boolean): string {
  const count = rows.filter(holds).length;
  return `${count} of ${rows.length}${rows.length > 0 ? ` (${Math.round((100 * count) / rows.length)}%)` : ""}`;
}
