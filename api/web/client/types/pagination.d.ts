/**
 * Yields each page of a list. The next page is read only when the caller asks for it.
 * @template {{next: string | null}} Page
 * @param {(cursor: string | undefined) => Promise<Page>} readPage
 */
export function pagesOf<Page extends {
    next: string | null;
}>(readPage: (cursor: string | undefined) => Promise<Page>): AsyncGenerator<Page, void, unknown>;
export const PAGE_ROWS: 1000;
