// Reads a list page by page.

export const PAGE_ROWS = 1000;

/**
 * Yields each page of a list. The next page is read only when the caller asks for it.
 * @template {{next: string | null}} Page
 * @param {(cursor: string | undefined) => Promise<Page>} readPage
 */
export async function* pagesOf(readPage) {
  let cursor;
  do {
    const page = await readPage(cursor);
    yield page;
    cursor = page.next;
  } while (cursor);
}
