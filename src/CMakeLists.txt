closwright_folder(base LAYER 0 LIBRARIES fmt::fmt ${CSV_LIBRARY})
