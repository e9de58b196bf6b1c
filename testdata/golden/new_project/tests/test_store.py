from notes import store
