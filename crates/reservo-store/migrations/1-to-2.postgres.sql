-- An index keeps its name when its table is renamed, and the new tables need those names.
ALTER INDEX members_pkey RENAME TO old_members_pkey;
ALTER INDEX tokens_pkey RENAME TO old_tokens_pkey;
ALTER INDEX bookings_pkey RENAME TO old_bookings_pkey;
ALTER INDEX events_pkey RENAME TO old_events_pkey;
ALTER INDEX series_pkey RENAME TO old_series_pkey;
ALTER INDEX members_calendar_id_key RENAME TO old_members_calendar_id_key;
