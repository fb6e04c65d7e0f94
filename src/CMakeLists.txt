closwright_folder(base LAYER 0 LIBRARIES fmt::fmt nlohmann_json::nlohmann_json ${CSV_LIBRARY})

closwright_folder(description LAYER 1 USES base LIBRARIES yaml-cpp)
file(GLOB catalogue CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/catalogue/*.yaml)
closwright_embed(description description::catalogue_files ${catalogue})
closwright_folder(cluster LAYER 1 USES base)
closwright_folder(formats LAYER 1 USES base)

closwright_folder(topology LAYER 2 USES base cluster description formats)

closwright_folder(plan LAYER 3 USES base cluster description topology)
closwright_folder(importer LAYER 3 USES base description formats)
