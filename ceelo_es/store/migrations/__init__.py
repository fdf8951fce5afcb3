"""All the code that upgrades data which an earlier release stored.

| module | upgrades | runs |
|---|---|---|
| `format_number` | the number that shuts out older servers | when a store is opened for writing |
| `missing_tables` | a store that lacks a newer or optional table | before the table is needed |
| `name_editions` | the forms in which names are compared | when a store is opened for writing |
| `shared_position` | version 1.0's projection tables | when projections are rebuilt |
| `text_encoding` | a PostgreSQL store that is not in UTF-8 | in `ceelo backup` |

Events are never migrated, because their bytes are signed. An event type that changes gets an
upcaster instead, which runs when the event is read.

Each migration looks at the data to see whether it is needed, so it is safe to run again.
`tests/fixtures` holds what each release stored, on both engines.
"""
