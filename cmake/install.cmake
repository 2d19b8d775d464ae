include(GNUInstallDirs)
install(TARGETS spoor spoor_shared)
install(DIRECTORY include/spoor TYPE INCLUDE)
