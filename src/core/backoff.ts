/** How long to wait after this many failures in a row: `first` after one, and twice as long after each further one. */
export function backoff(failures: number, first: number, longest: number): number {
  return Math.min(first * 2 ** (failures - 1), longest);
}
