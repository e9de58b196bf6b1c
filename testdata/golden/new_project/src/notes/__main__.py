from notes import store

store.open_default()
