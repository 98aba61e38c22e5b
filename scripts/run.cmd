@echo off
rem On Windows, double-click this file to start Workbench. The first time, it sets everything up, with the
rem same steps as scripts/setup. Arguments are passed on.
rem A folder's name may hold spaces, accents, brackets or an ampersand. So each path stands in quotes, and
rem none stands inside a block in brackets.
setlocal EnableExtensions DisableDelayedExpansion
if not exist "%~dp0..\uv.lock" goto not_extracted
set "bin=%~dp0..\.venv\Scripts"

pushd "%~dp0.."
call :set_up 1>&2
popd
if not defined ready goto stop

if "%~1"=="" goto window
"%bin%\python.exe" -P -m workbench %*
exit /b %errorlevel%

:window
rem pythonw has no console, so nobody loses work by closing this one.
start "" "%bin%\pythonw.exe" -P -m workbench
exit /b 0

:not_extracted
>&2 echo Workbench cannot start from inside a zip file, or from outside its own folder.
>&2 echo Right-click the zip file and choose Extract All. Then double-click scripts\run.cmd in the new folder.

:stop
rem After a double click, the console would close before anybody could read it.
if "%~1"=="" pause
exit /b 1


:set_up
set "ready="
if not exist .venv\Scripts\python.exe goto find_uv
.venv\Scripts\python.exe scripts\sync.py --check 2>nul
if "%errorlevel%"=="0" goto done

:find_uv
if not exist .uv mkdir .uv 2>nul
if not exist .uv goto read_only
rem Not the uv in .venv: Windows does not let a running program replace itself.
set "uv=.uv\uv.exe"
if exist .uv\uv.exe goto find_python
set "uv=uv.exe"
uv.exe --version >nul 2>nul
if "%errorlevel%"=="0" goto find_python

echo Workbench needs uv, a free program that installs Python and Python's libraries.
echo It downloads uv (20 MB) from pypi.org. Then uv downloads the libraries (about 250 MB), and
echo Python if this computer has none.
set "answer=n"
set /p "answer=Download them now? Type y or n, and press Enter: "
if /i not "%answer:~0,1%"=="y" goto declined

rem uv's makers publish it on PyPI as a wheel, which is a zip file. The lock has its address and its checksum.
rem Windows on Arm runs this x64 build too, and some libraries have no other.
set "tools=%SystemRoot%\System32"
"%tools%\findstr.exe" "uv-[0-9.]*-py3-none-win_amd64" uv.lock >.uv\wheel.txt
for /f "tokens=3,5 delims=,= " %%a in (.uv\wheel.txt) do (
    set "address=%%~a"
    set "checksum=%%~b"
)
"%tools%\curl.exe" --fail --location --progress-bar --retry 2 --output .uv\uv.zip "%address%"
if not "%errorlevel%"=="0" goto no_download
"%tools%\certutil.exe" -hashfile .uv\uv.zip SHA256 >.uv\checksum.txt
"%tools%\findstr.exe" "%checksum:~7%" .uv\checksum.txt >nul
if not "%errorlevel%"=="0" goto wrong_download
"%tools%\tar.exe" -xf .uv\uv.zip -C .uv --strip-components 2 "*/scripts/uv.exe"
if not "%errorlevel%"=="0" goto no_unpacking
del .uv\uv.zip .uv\wheel.txt .uv\checksum.txt
set "uv=.uv\uv.exe"

:find_python
rem OneDrive refuses the hard links that uv would make.
set "UV_LINK_MODE=copy"
rem Schools and companies often sign their network's traffic with a certificate of their own.
if not defined UV_SYSTEM_CERTS set "UV_SYSTEM_CERTS=1"
if not exist .venv\Scripts\python.exe goto make_venv
.venv\Scripts\python.exe -c pass 2>nul
if "%errorlevel%"=="0" goto install

:make_venv
echo Looking for Python. If this computer has none, uv downloads it.
if exist .venv rmdir /s /q .venv
rem An older Python misreads the path to Workbench if it holds an accent.
%uv% venv --no-project --python ">=3.13,<3.15" .venv
if not "%errorlevel%"=="0" goto no_python

:install
.venv\Scripts\python.exe scripts\sync.py %uv%
if not "%errorlevel%"=="0" goto :eof

:done
set "ready=yes"
goto :eof

:read_only
echo Workbench cannot write in its folder. Move the folder to your home folder, and try again.
goto :eof

:declined
echo.
echo Nothing was downloaded. Start Workbench again when you are ready.
goto :eof

:no_download
echo.
echo Workbench could not download uv. Check that this computer is online, and try again.
goto :eof

:wrong_download
echo.
echo The download of uv is not the file that Workbench expects, so it was not used.
echo If this network has a sign-in page, sign in with your browser. Then try again.
goto :eof

:no_unpacking
if exist .uv\uv.exe del .uv\uv.exe
echo.
echo Workbench could not unpack uv. Free some space on this disk, and try again.
goto :eof

:no_python
echo.
echo Workbench could not get Python. The lines above give the details.
echo Check that this computer is online, or install Python 3.13 from python.org. Then try again.
goto :eof
