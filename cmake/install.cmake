include(GNUInstallDirs)

add_custom_command(OUTPUT spoor.1 COMMAND spoor --man > spoor.1 DEPENDS spoor)
add_custom_target(manual ALL DEPENDS spoor.1)
configure_file(cmake/spoor.pc.in spoor.pc @ONLY)

install(TARGETS spoor spoor_shared)
install(DIRECTORY include/spoor TYPE INCLUDE)
install(FILES ${CMAKE_BINARY_DIR}/spoor.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES ${CMAKE_BINARY_DIR}/spoor.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
