; For one user, with no administrator. Stores, backups and settings are elsewhere, and are never touched.
Target amd64-unicode
SetCompressor /SOLID lzma
SetCompressorDictSize 32
RequestExecutionLevel user
ManifestDPIAware true

!include MUI2.nsh
!include FileFunc.nsh

!define NAME "khive desktop"
!define WINDOW "$INSTDIR\bin\khive-desktop-window.exe"
!define UNINSTALLER "$INSTDIR\uninstall-khive-desktop.exe"
!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\khive-desktop"
!define FILE_TYPE "khive-desktop.store"

Name "${NAME}"
OutFile "${DIST}/khive-desktop-${VERSION}-setup.exe"
InstallDir "$LOCALAPPDATA\Programs\khive-desktop"
InstallDirRegKey HKCU "${LISTING}" InstallLocation
BrandingText "${NAME} ${VERSION}"

!define MUI_ICON "${BUILD}/launchers/icon.ico"
!define MUI_UNICON "${MUI_ICON}"
!define MUI_WELCOMEFINISHPAGE_BITMAP "${BUILD}/launchers/side.bmp"
!define MUI_WELCOMEPAGE_TITLE "Install ${NAME}"
!define MUI_WELCOMEPAGE_TEXT "An offline, encrypted workbench for your notes, papers and tables.$\n$\n\
    It is installed for you alone, with a Start menu entry and the command khive-desktop. \
    An earlier version is replaced, and your stores stay as they are.$\n$\n\
    It is free software under the Apache License 2.0."
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!define MUI_FINISHPAGE_RUN_TEXT "Open ${NAME}"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "${NAME} will be removed. Your stores, backups and settings will stay."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; A program's file cannot be opened for writing while it runs.
!macro WaitUntilClosed file
    ${DoWhile} ${FileExists} "${file}"
        ClearErrors
        FileOpen $0 "${file}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION \
            "${NAME} is running. Close it, and any agent that is connected to it." /SD IDCANCEL IDRETRY`
            SetErrorLevel 2
            Quit
        ${EndIf}
    ${Loop}
!macroend

!macro WaitUntilAllIsClosed
    !insertmacro WaitUntilClosed "${WINDOW}"
    !insertmacro WaitUntilClosed "$INSTDIR\bin\khive-desktop.exe"
    !insertmacro WaitUntilClosed "$INSTDIR\runtime\python.exe"
!macroend

!macro ChangePath action
    ExecWait '"$INSTDIR\runtime\pythonw.exe" "$INSTDIR\runtime\user_path.py" ${action} "$INSTDIR\bin"'
    SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=1000
!macroend

Section
    !insertmacro WaitUntilAllIsClosed
    ; A module that this version no longer has must not stay. The uninstaller shows that the folder is ours.
    ${If} ${FileExists} "${UNINSTALLER}"
        RMDir /r "$INSTDIR\runtime"
    ${ElseIf} ${FileExists} "$INSTDIR\runtime"
        MessageBox MB_ICONSTOP "$INSTDIR holds another program's files. Choose another folder." /SD IDOK
        SetErrorLevel 2
        Quit
    ${EndIf}
    SetOutPath "$INSTDIR"
    WriteUninstaller "${UNINSTALLER}"
    SetDetailsPrint textonly
    File /r "${BUILD}/app/*"

    SetOutPath "$PROFILE"
    CreateShortcut "$SMPROGRAMS\${NAME}.lnk" "${WINDOW}"
    WriteRegStr HKCU "Software\Classes\.khive" "" "${FILE_TYPE}"
    WriteRegStr HKCU "Software\Classes\${FILE_TYPE}" "" "khive store"
    WriteRegStr HKCU "Software\Classes\${FILE_TYPE}\DefaultIcon" "" '"${WINDOW}",0'
    WriteRegStr HKCU "Software\Classes\${FILE_TYPE}\shell\open\command" "" '"${WINDOW}" open "%1"'
    ${RefreshShellIcons}
    !insertmacro ChangePath add

    WriteRegStr HKCU "${LISTING}" DisplayName "${NAME}"
    WriteRegStr HKCU "${LISTING}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${LISTING}" DisplayIcon "${WINDOW}"
    WriteRegStr HKCU "${LISTING}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${LISTING}" UninstallString '"${UNINSTALLER}"'
    WriteRegStr HKCU "${LISTING}" QuietUninstallString '"${UNINSTALLER}" /S'
    WriteRegDWORD HKCU "${LISTING}" NoModify 1
    WriteRegDWORD HKCU "${LISTING}" NoRepair 1
    SectionGetSize 0 $0
    WriteRegDWORD HKCU "${LISTING}" EstimatedSize $0
SectionEnd

Section Uninstall
    !insertmacro WaitUntilAllIsClosed
    !insertmacro ChangePath remove
    Delete "$SMPROGRAMS\${NAME}.lnk"
    ReadRegStr $0 HKCU "Software\Classes\.khive" ""
    ${If} $0 == "${FILE_TYPE}"
        DeleteRegKey HKCU "Software\Classes\.khive"
    ${EndIf}
    DeleteRegKey HKCU "Software\Classes\${FILE_TYPE}"
    ${RefreshShellIcons}

    ; By name, since someone may have saved a store in this folder.
    SetDetailsPrint textonly
    RMDir /r "$INSTDIR\runtime"
    Delete "${WINDOW}"
    Delete "$INSTDIR\bin\khive-desktop.exe"
    RMDir "$INSTDIR\bin"
    Delete "$INSTDIR\LICENSE.txt"
    Delete "$INSTDIR\third-party-licences.txt"
    Delete "${UNINSTALLER}"
    RMDir "$INSTDIR"
    DeleteRegKey HKCU "${LISTING}"
SectionEnd
