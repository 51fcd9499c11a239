<?xml version="1.0" encoding="UTF-8"?>
<AppiumAUT>
<XCUIElementTypeApplication type="XCUIElementTypeApplication" name="Ferry" label="Ferry" enabled="true" visible="true" accessible="true" x="0" y="0" width="390" height="844" index="0">
 <XCUIElementTypeOther type="XCUIElementTypeOther" enabled="true" visible="false" accessible="true" x="0" y="0" width="390" height="844" index="0">
  <XCUIElementTypeStaticText type="XCUIElementTypeStaticText" name="Sign in" label="Sign in" value="Sign in" enabled="true" visible="true" accessible="true" x="20" y="60" width="200" height="40" index="0"/>
  <XCUIElementTypeTextField type="XCUIElementTypeTextField" name="email" label="Email" value="ada@example.com" enabled="true" visible="true" accessible="true" x="20" y="120" width="350" height="44" index="0"/>
  <XCUIElementTypeSecureTextField type="XCUIElementTypeSecureTextField" name="secret" label="PIN" value="hunter2" enabled="true" visible="true" accessible="true" x="20" y="180" width="350" height="44" index="0"/>
  <XCUIElementTypeSwitch type="XCUIElementTypeSwitch" name="Stay signed in" label="Stay signed in" value="1" enabled="true" visible="true" accessible="true" x="300" y="240" width="50" height="30" index="0"/>
  <XCUIElementTypeButton type="XCUIElementTypeButton" name="submit" label="Continue" enabled="false" visible="true" accessible="true" x="20" y="300" width="350" height="50" index="0"/>
  <XCUIElementTypeStaticText type="XCUIElementTypeStaticText" name="Wrong address" label="Wrong address" enabled="true" visible="false" accessible="true" x="20" y="900" width="350" height="20" index="0"/>
 </XCUIElementTypeOther>
</XCUIElementTypeApplication>
</AppiumAUT>
